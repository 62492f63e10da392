"""A changed file's name, and what the steps come to for it."""

from __future__ import annotations

import os

from crosshook.runtime.matching.spelling import IGNORES_CASE, caseless
from crosshook.runtime.undo import versions
from crosshook.runtime.undo.journal import is_of_a_file
from crosshook.runtime.undo.settings import is_another_checkout
from crosshook.runtime.undo.store import Change

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable


def files_of(changes: Iterable[Change]) -> list[Change]:
    return [change for change in changes if is_of_a_file(change)]


def name_of(path: str, root: str) -> str:
    """As a Change has an absolute path. A link in its last place is not followed. A nested worktree is outside."""
    whole = os.path.join(os.path.realpath(os.path.dirname(path)), os.path.basename(path))
    whole = _as_stored(whole) if IGNORES_CASE else whole
    if root in (whole, os.path.realpath(path)):
        return ""
    if not whole.startswith(os.path.join(root, "")):
        return whole
    steps = whole[len(root) + 1 :].split(os.sep)
    folders = (os.path.join(root, *steps[:count]) for count in range(1, len(steps)))
    return whole if any(is_another_checkout(folder, root) for folder in folders) else "/".join(steps)


def _as_stored(path: str) -> str:
    """With the letter case and the accents that its folders list. On macOS `realpath` leaves those as they came."""
    folder, name = os.path.split(path)
    if not name:
        return path
    folder = _as_stored(folder)
    try:
        listed = os.listdir(folder) if os.path.lexists(path) else [name]
    except OSError:
        listed = [name]
    alike = (each for each in listed if caseless(each) == caseless(name))
    return os.path.join(folder, name if name in listed else next(alike, name))


def net(changes: Iterable[Change]) -> list[Change]:
    """What several steps come to, for files alone. Give the oldest first."""
    whole: dict[str, Change] = {}
    for each in changes:
        whole[each.path] = Change(each.step, each.path, whole.get(each.path, each).before, each.after)
    return [each for each in whole.values() if is_of_a_file(each)]


def action_of(change: Change) -> str:
    was, is_ = (each is not None and not versions.is_folder(each) for each in (change.before, change.after))
    return "edit" if was and is_ else "write" if is_ else "delete"
