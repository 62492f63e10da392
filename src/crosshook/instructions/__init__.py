"""Instructions, written once and read by every agent."""

from crosshook.features.instructions.claims import Coverage, Delivery, deliver
from crosshook.features.instructions.listing import LoadedFile, loaded_files
from crosshook.features.instructions.scoped import PathRule, render_path_rule
from crosshook.features.instructions.settings import Instructions, instructions_of
from crosshook.instructions.changing import remove_instructions, set_instructions

Source, told = LoadedFile, loaded_files  # their names in 0.1.0

__all__ = [
    "Coverage",
    "Delivery",
    "Instructions",
    "LoadedFile",
    "PathRule",
    "Source",
    "deliver",
    "instructions_of",
    "loaded_files",
    "remove_instructions",
    "render_path_rule",
    "set_instructions",
    "told",
]
