"""Whether an access would lose or alter the audit log, of this repo or of another."""

from __future__ import annotations

import os

from crosshook.runtime.matching.globs import matches_name
from crosshook.runtime.matching.spelling import is_within, portable, real

TYPE_CHECKING = False
if TYPE_CHECKING:
    from crosshook.runtime.builtins.guard.judge import Judge
    from crosshook.runtime.effects.survey import Access

_ON_THE_LINK_ITSELF = ("delete", "delete-tree", "move")
_A_FILE = "audit-000001.jsonl"


def alters_the_log(access: Access, judge: Judge) -> bool:
    if "log folders" not in judge.memo:
        judge.memo["log folders"] = _state_homes(judge.places.home)
    for path in judge.places.spellings(access.target, access.action not in _ON_THE_LINK_ITSELF):
        if is_within(judge.places.home, path):
            continue  # losing the home folder has a rule of its own
        parts = path.lower().rstrip("/").split("/")
        if any(_reaches(parts, state_home, access) for state_home in judge.memo["log folders"]):
            return True
    return False


def _state_homes(home: str) -> list[list[str]]:
    """The usual one too, which holds what was logged before the variable was set."""
    moved = os.environ.get("XDG_STATE_HOME", "")
    folders = [f"{base}/crosshook" for base in (f"{home}/.local/state", *[portable(moved)] * os.path.isabs(moved))]
    return [folder.lower().split("/") for folder in dict.fromkeys([*folders, *map(real, folders)])]


def _reaches(parts: list[str], state_home: list[str], access: Access) -> bool:
    """A log is at STATE_HOME/REPO/log. `parts` may hold globs."""
    for at, (part, wanted) in enumerate(zip(parts, [*state_home, None, "log"])):
        is_found = access.listed and at == len(parts) - 1  # `find -name` gives a name that may lie at any depth
        if is_found or (part == "**" and not any(each.startswith(".") for each in state_home[at:])):
            names = (*state_home[at:], "log", _A_FILE)
            if parts[-1].startswith("audit-") or any(matches_name(parts[-1], name) for name in names):
                return True
        if wanted is not None and not matches_name(part, wanted):
            return False
    if len(parts) >= len(state_home) + 2:
        return True
    is_ours = len(parts) >= len(state_home)
    return access.action in ("delete-tree", "move") or (is_ours and access.action in ("disable", "link", "unpack"))
