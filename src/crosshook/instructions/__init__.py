"""Instructions, written once and read by every agent."""

from crosshook.features.instructions.claims import Coverage, Delivery, deliver
from crosshook.features.instructions.listing import LoadedFile, loaded_files
from crosshook.features.instructions.scoped import PathRule, render_path_rule
from crosshook.features.instructions.settings import Instructions, instructions_of
from crosshook.instructions.changing import remove_instructions, set_instructions

__all__ = [
    "Coverage",
    "Delivery",
    "Instructions",
    "LoadedFile",
    "PathRule",
    "deliver",
    "instructions_of",
    "loaded_files",
    "remove_instructions",
    "render_path_rule",
    "set_instructions",
]
