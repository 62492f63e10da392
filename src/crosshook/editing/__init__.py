"""Edits people's files. Features state claims; `plan` compares them with the disk, and `apply` writes."""

from crosshook.editing.applying import apply
from crosshook.editing.blocks import BEGIN, END, split_block
from crosshook.editing.claims import Block, Change, Claim, Item, Member, OwnedFile
from crosshook.editing.document import parse_data, read_data, value_at
from crosshook.editing.locking import locked
from crosshook.editing.planning import Plan, identity, plan, sketch
from crosshook.editing.text import Text, decode, read_bytes, read_text

__all__ = [
    "BEGIN",
    "END",
    "Block",
    "Change",
    "Claim",
    "Item",
    "Member",
    "OwnedFile",
    "Plan",
    "Text",
    "apply",
    "decode",
    "identity",
    "locked",
    "parse_data",
    "plan",
    "read_bytes",
    "read_data",
    "read_text",
    "sketch",
    "split_block",
    "value_at",
]
