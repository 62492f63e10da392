"""Instructions, written once and read by every agent."""

from crosshook.commands.instructions import remove_instructions, set_instructions
from crosshook.outputs.instructions.claims import Coverage, Delivery, deliver
from crosshook.outputs.instructions.loading import LoadedFile, loaded_files
from crosshook.outputs.instructions.path_rules import PathRule, render_path_rule
from crosshook.outputs.instructions.settings import Instructions, instructions_of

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
