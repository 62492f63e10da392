"""Keeps what is synced on one system the same on a teammate's: letter case, and the executable bit."""

import os
from collections.abc import Iterator
from pathlib import Path

from crosshook.config import Scope
from crosshook.editing import Plan
from crosshook.runtime.errors import CrosshookError
from crosshook.runtime.quoting import as_typed


def other_spelling(path: Path) -> Path | None:
    """The file that this system takes `path` for, though its name has another letter case."""
    names = os.listdir(path.parent) if path.exists() else []
    alike = (path.with_name(name) for name in names if name.lower() == path.name.lower())
    return None if path.name in names else next(alike, None)


def refuse_other_spellings(scope: Scope, planned: Plan) -> None:
    for change in () if scope.user else planned.changes:
        if change.after and (spelt := other_spelling(change.path)):
            old, new = scope.shown(spelt), scope.shown(change.path)
            raise CrosshookError(f"on Linux, {old} and {new} are two files. Rename it: git mv {as_typed(old, new)}")


def lost_bits(scope: Scope, planned: Plan) -> Iterator[str]:
    """Windows has no executable bit, so only git can give a new copy one."""
    made = (change for change in planned.changes if os.name == "nt" and not scope.user and change.before is None)
    if names := [scope.shown(change.path) for change in made if (change.after or b"").startswith(b"#!")]:
        yield f"To keep these scripts executable on other systems, add them with: git add --chmod=+x {as_typed(*names)}"
