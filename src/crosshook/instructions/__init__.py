"""Instructions, written once and read by every agent."""

from crosshook.instructions.changing import remove_instructions, set_instructions
from crosshook.instructions.claims import Coverage, Delivery, deliver
from crosshook.instructions.listing import Source, told
from crosshook.instructions.scoped import PathRule, render_path_rule
from crosshook.instructions.settings import Instructions, instructions_of

__all__ = [
    "Coverage",
    "Delivery",
    "Instructions",
    "PathRule",
    "Source",
    "deliver",
    "instructions_of",
    "remove_instructions",
    "render_path_rule",
    "set_instructions",
    "told",
]
