"""What `adapters/<id>/trust.py` is written with.

Such a module has `missing(agent, wired) -> str | None`, which names what the agent has not yet been told to trust.
It sets `ASKS_FIRST` if the agent cannot be used at all until that is settled.
"""

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple, TypeVar

from crosshook.config import Scope
from crosshook.editing import read_data

_Answer = TypeVar("_Answer")


class WiredEntries(NamedTuple):
    """Our entries in one agent's hook file."""

    scope: Scope
    file: Path
    commands: dict[str, str | None]  # by native event, as the file has them now


def nearest_folder_rule(file: Path, root: Path) -> str | None:
    """For a trustedFolders.json, which has a rule for each folder."""
    rules: dict[str, str] = read_data(file) or {}
    by_folder = {Path(path).parent if rule == "TRUST_PARENT" else Path(path): rule for path, rule in rules.items()}
    return nearest(by_folder, root)


def nearest(by_folder: Mapping[Path, _Answer], root: Path) -> _Answer | None:
    """What is said of this folder, or else of the nearest one above it."""
    return next((by_folder[folder] for folder in (root, *root.parents) if folder in by_folder), None)
