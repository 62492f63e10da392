"""Whether a person has told an agent to trust a folder, by the agent's own record.

`adapters/<id>/folder_trust.py` names that record's `FILES`, and `trusts(root, *texts)` reads them.
"""

from __future__ import annotations

import importlib
from pathlib import Path

from crosshook.runtime.rules.loose import json_in
from crosshook.runtime.values import saved_text

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence
    from typing import TypeVar

    Answer = TypeVar("Answer")


def is_trusted(agent: str, root: str, files: Sequence[str]) -> bool | None:
    """`files` are the agent's FILES on this machine; it has none if it never asks. None if they cannot be read."""
    if not files:
        return True
    try:
        texts = [saved_text(path.read_bytes()) if path.exists() else "" for path in map(Path, files)]
        return bool(importlib.import_module(f"crosshook.adapters.{agent}.folder_trust").trusts(Path(root), *texts))
    except (OSError, ValueError, AttributeError, TypeError, RecursionError):
        return None


def nearest(by_folder: Mapping[Path, Answer], root: Path) -> Answer | None:
    """What is said of this folder, or else of the nearest one above it."""
    return next((by_folder[folder] for folder in (root, *root.parents) if folder in by_folder), None)


def nearest_folder_rule(text: str, root: Path) -> str | None:
    """For a trustedFolders.json, which has a rule for each folder."""
    rules: dict[str, str] = json_in(text)
    by_folder = {Path(path).parent if rule == "TRUST_PARENT" else Path(path): rule for path, rule in rules.items()}
    return nearest(by_folder, root)
