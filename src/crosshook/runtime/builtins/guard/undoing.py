"""What the guard knows from builtin:undo."""

from __future__ import annotations

import os

from crosshook.runtime.builtins.guard.judge import Judge
from crosshook.runtime.matching.spelling import on_disk
from crosshook.runtime.undo import places
from crosshook.runtime.undo.settings import Settings

_MOST_FILES = 2000


def settings_in_force(judge: Judge) -> Settings | None:
    """None unless undo is wired for this agent, and its last snapshot worked."""
    table = next((table for hook, table in judge.setup.wired() if hook.get("builtin") == "undo"), None)
    return None if table is None or places.fault_of(judge.setup.root) else Settings(table, judge.setup.root)


def may_be_undone(judge: Judge) -> bool:
    """Another worktree is not in this one's store."""
    others = judge.effects.checkouts.others
    is_elsewhere = any(judge.effects.checkouts.holding(path) in others for path in judge.effects.written())
    return not is_elsewhere and settings_in_force(judge) is not None


def not_made_by_the_session(paths: list[str], judge: Judge) -> list[str]:
    """In doubt, a file is somebody else's."""
    if not judge.session or len(paths) > _MOST_FILES or not places.exists(judge.setup.root):
        return paths
    from crosshook.runtime.undo.changed_files import name_of
    from crosshook.runtime.undo.choosing import is_made_by
    from crosshook.runtime.undo.store import Store

    try:
        with Store(judge.setup.root, wait=2, keeps=False) as store:
            names = {path: name_of(on_disk(path), store.root) for path in paths}
            files = {path for path in paths if not os.path.isdir(on_disk(path))}
            return [path for path in paths if not (path in files and is_made_by(store, judge.session, names[path]))]
    except OSError:
        return paths
