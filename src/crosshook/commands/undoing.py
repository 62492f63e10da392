"""`undo`, and the way into a project's store for whoever asks about it."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from crosshook.config import Scope
from crosshook.runtime.errors import CrosshookError
from crosshook.runtime.undo import changed_files, choosing, places
from crosshook.runtime.undo.journal import UNHEARD, Journal
from crosshook.runtime.undo.restoring import Restore
from crosshook.runtime.undo.settings import Settings
from crosshook.runtime.undo.store import Change, Store, StoreError


@dataclass(frozen=True)
class Undone:
    """`step` is the undo's own, which redoes it; None on a dry run, or if nothing was restored."""

    step: int | None = None
    undid: list[int] = field(default_factory=list)
    files: list[dict[str, str]] = field(default_factory=list)  # each `path`, and the `action` taken on it
    left: list[dict[str, str]] = field(default_factory=list)  # each `path`, and `why`
    doubts: list[str] = field(default_factory=list)


def project_of(folder: str | Path | None) -> str:
    """The folder need not exist any more."""
    try:
        start = os.path.abspath(os.path.expanduser(folder)) if folder is not None else os.getcwd()
    except FileNotFoundError:
        start = os.path.join(os.environ.get("PWD", os.sep), folder or "")
    if found := places.project_at(start):
        return found
    if not os.path.isdir(start):
        raise CrosshookError(f"{start} is no folder, and nothing is kept of one with that path")
    return str(Scope.project(folder).root)


@contextmanager
def journal_of(root: str) -> Iterator[Journal]:
    """Whoever asks ends the calls that are still open."""
    try:
        with Store(root) as store:
            journal = Journal(store, Settings(store.notes.get("table", {}), store.root))
            journal.end(list(journal.calls), UNHEARD, may_go_on=True)
            if any(each.get("in_a_turn") for each in journal.sessions.values()):
                journal.look(everything=journal.is_large, whole=not journal.is_large)
            store.commit()
            yield journal
    except StoreError as error:
        raise CrosshookError(f"{places.folder_of(root)}: {error}") from None


def step_number(store: Store, word: str) -> int:
    if not (word.isdecimal() and len(word) < 12 and store.step(int(word))):
        raise CrosshookError(f'there is no step "{word}". See: crosshook changes')
    return int(word)


def undo(
    root: str,
    step: str | None = None,
    *,
    turn: bool = False,
    session: str | None = None,
    paths: Sequence[str] = (),
    force: bool = False,
    at_a_terminal: bool = False,
    dry_run: bool = False,
) -> Undone:
    """`paths` are absolute."""
    if not places.exists(root):
        raise CrosshookError(f"nothing is kept of {root}. {places.fault_of(root) or 'To keep it, run crosshook init'}")
    with journal_of(root) as journal:
        store, names = journal.store, [changed_files.name_of(path, journal.store.root) for path in paths]
        number = None if step is None else step_number(store, step)
        session = choosing.session_named(store, session or "")
        changes = choosing.chosen(store, step=number, turn=turn, session=session, paths=names, force=force)
        if not changes:
            raise CrosshookError("there is no such change left to take back. See: crosshook changes")
        steps = [each for number in sorted({change.step for change in changes}) if (each := store.step(number))]
        restore = Restore(journal, changes, force=force, outside=at_a_terminal)
        undid = [each["id"] for each in steps]
        own = None if dry_run else restore.run(f"undo of step {', '.join(map(str, undid))}")
        done = [Change(0, each.path, each.now, each.wanted) for each in restore.to_do() if each.is_a_file]
        return Undone(
            own or None,
            undid,
            [{"path": each.path, "action": changed_files.action_of(each)} for each in done],
            [{"path": path, "why": why} for path, why in restore.left()],
            [f"Step {each['id']} is uncertain: {each['doubts'][0]}." for each in steps if each["doubts"]],
        )
