"""Which changes an `undo` is about, and whose work a file is."""

from __future__ import annotations

import os

from crosshook.runtime.undo import versions
from crosshook.runtime.undo.copies import content_of, id_of
from crosshook.runtime.undo.journal import is_of_a_file
from crosshook.runtime.undo.store import TAKEN_BACK, Change, Store

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection

    from crosshook.runtime.undo.shapes import Step


def chosen(
    store: Store,
    *,
    step: int | None = None,
    turn: bool = False,
    session: str | None = None,
    paths: Collection[str] = (),
    force: bool = False,
) -> list[Change]:
    """By default those of the latest step that has not been taken back. `paths` are as a Change has them."""

    def of(each: Step, *, standing: bool = True) -> list[Change]:
        found = [one for one in store.changes(each["id"]) if not paths or _is_within(one.path, paths)]
        found = [one for one in found if not (standing and (one.fate == TAKEN_BACK if force else one.fate))]
        return found if any(map(is_of_a_file, found)) else []

    if step is not None:
        named = store.step(step)
        return of(named, standing=False) if named else []
    steps = [each for each in reversed(store.steps(session)) if not each["undoes"]]
    latest = next((each for each in steps if of(each)), None)
    if latest and session is None:
        its_turn = [each for each in steps if (each["session"], each["turn"]) == (latest["session"], latest["turn"])]
        steps = its_turn if turn else [latest]
    return [change for each in steps for change in of(each)]


def session_named(store: Store, start: str) -> str | None:
    """The one whose id starts so, if there is just one."""
    names = {step["session"] for step in store.steps() if step["session"].startswith(start)} if start else set()
    return (names.pop() if len(names) == 1 else start) or None


def _is_within(path: str, paths: Collection[str]) -> bool:
    database = versions.database_of(path)
    return any(
        not each or f"{path}/".startswith(f"{each}/") or database == versions.database_of(each) for each in paths
    )


def is_made_by(store: Store, session: str, path: str) -> bool:
    """Whether that session made the file, and nobody else has had a hand in it. One that it moved there is not."""
    history = store.history(path)
    start = max((at for at, each in enumerate(history) if each.before is None), default=None)
    if start is None or history[-1].after is None or versions.has_no_copy(history[-1].after):
        return False
    history = history[start:]
    steps = [store.step(each.step) for each in history]
    if not all(step and step["session"] == session and not step["undoes"] for step in steps):
        return False
    if any(first.after != second.before for first, second in zip(history, history[1:])):
        return False
    held = {versions.held_by(each.after) for each in history}
    if any(
        versions.held_by(other.before) in held
        for each in history
        for other in store.changes(each.step)
        if other.path != path
    ):
        return False
    name = versions.held_by(history[-1].after)
    return id_of(content_of(os.path.join(store.root, path)), name) == name
