"""`changes`: what agents really changed in a project, and what `status` says of its store."""

import os
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path

from crosshook import editing
from crosshook.commands.undoing import journal_of, step_number
from crosshook.editing.diffing import unified
from crosshook.runtime.matching.paths import PathList
from crosshook.runtime.matching.spelling import portable
from crosshook.runtime.secrets import in_text, real_values
from crosshook.runtime.secrets.files import has_secret_name, holds_key, is_backup, is_template, may_hold_secrets
from crosshook.runtime.secrets.known import Known
from crosshook.runtime.undo import changed_files, choosing, places, versions
from crosshook.runtime.undo.copies import id_of
from crosshook.runtime.undo.scanning import LARGE, VAST
from crosshook.runtime.undo.settings import max_bytes
from crosshook.runtime.undo.shapes import Step
from crosshook.runtime.undo.store import TAKEN_BACK, Change, Store

_MOST_NAMED = 5
_DIFFS_A_STEP, _LARGEST_DIFFED, _BYTES_DIFFED = 25, 1 << 20, 40 << 20  # for a page


@dataclass(frozen=True)
class ChangedFile:
    path: str  # from the root, or absolute
    action: str  # write, edit or delete
    kept: bool  # whether there is a copy of what it was
    undone: bool
    diff: str | None = None


@dataclass(frozen=True)
class StepReport:
    step: int
    time: str
    agent: str | None  # None for a person's undo
    session: str | None
    call: str
    certain: bool
    doubts: list[str]
    undoes: list[int]
    files: list[ChangedFile]


class _Private:
    """The secret files, and any file that holds what one of them has held."""

    def __init__(self, store: Store) -> None:
        self._root = store.root
        self.known = Known(store.root, [store.notes.get("secret_paths", [])])
        self._listed = PathList(store.notes.get("secret_paths", ()), portable(store.root), gitignore=True)
        held = [
            (f"{top}/{name}".lstrip("/"), row[1]) for top in store.folders() for name, row in store.rows(top).items()
        ]
        held += [
            (c.path, found) for s in store.steps() for c in store.changes(s["id"]) for found in (c.before, c.after)
        ]
        self._contents = {versions.held_by(found) for path, found in held if self._is_named(path)} - {"", id_of(b"")}
        templates = (found for path, found in held if is_template(path.rpartition("/")[2]))
        self._contents -= set(map(versions.held_by, templates))
        # A secret that has since been replaced, or whose file is gone, may still work.
        suspects = {versions.held_by(found): path for path, found in held if _is_a_copy(found) and self._may_hold(path)}
        for name, data in store.copies.read(suspects):
            self.known.values += real_values.of_a_file(self._whole(suspects[name]), store.root, data)
        self.known.values = list({(each.text, each.distinctive): each for each in self.known.values}.values())

    def _whole(self, path: str) -> str:
        return portable(os.path.join(self._root, path))

    def _may_hold(self, path: str) -> bool:
        return may_hold_secrets(self._whole(path)) or self._is_named(path)

    def _is_named(self, path: str) -> bool:
        whole = self._whole(path)
        is_gone = may_hold_secrets(whole) and not os.path.exists(os.path.join(self._root, path))  # so nobody can look
        return is_gone or has_secret_name(whole.lower()) or holds_key(whole) or self._listed.lists(whole, False)

    def covers(self, change: Change) -> bool:
        is_a_copy = not self._contents.isdisjoint(map(versions.held_by, (change.before, change.after)))
        return is_a_copy or self._is_named(change.path) or is_backup(change.path)


def _is_a_copy(found: str | None) -> bool:
    return versions.held_by(found).isalnum() and not versions.is_git(found)


def changes(
    root: str, step: str | None = None, *, session: str | None = None, since: str | None = None, diff: bool = False
) -> list[StepReport]:
    """The oldest first. `since` is in the form of a report's time."""
    if not places.exists(root):
        return []
    with journal_of(root) as journal:
        store = journal.store
        number = None if step is None else step_number(store, step)
        steps = [
            each for each in store.steps(choosing.session_named(store, session or "")) if number in (None, each["id"])
        ]
        private = _Private(store) if diff else None
        return [_report(store, each, private) for each in steps if _time(each) >= (since or "")]


def for_a_page(root: str, sessions: Collection[str], *, diffs: bool) -> tuple[list[StepReport], Known]:
    """The steps of these sessions, and the secrets to keep off the page. A call that is under way is left open.

    Hooks wait for the store meanwhile, so it is held only to read. The latest steps get their diffs first.
    """
    if not places.exists(root):
        return [], Known(root)
    with Store(root, keeps=False) as store:
        private = _Private(store)
        steps = [each for each in store.steps() if each["session"] in sessions]
        reports = [_report(store, each, None) for each in steps]
        shown = [changed_files.files_of(store.changes(each["id"]))[:_DIFFS_A_STEP] for each in steps] if diffs else []
        held, room = dict[str, bytes | None](), _BYTES_DIFFED
        wanted = (each for files in reversed(shown) for one in files for each in _contents_of(one, private))
        for name, data in store.copies.read(list(dict.fromkeys(wanted))):
            held[name] = data if len(data) <= _LARGEST_DIFFED else None
            if (room := room - len(data)) < 0:
                break
    for report, files in zip(reports, shown, strict=False):
        for at, change in enumerate(files):
            names = _contents_of(change, private)
            if all(held.get(name) is not None or (name not in held and room >= 0) for name in names):
                contents = {name: text for name in names if (text := held.get(name)) is not None}
                report.files[at] = replace(report.files[at], diff=_diff(root, change, private, contents))
    return reports, private.known


def _contents_of(change: Change, private: _Private) -> list[str]:
    both = () if private.covers(change) else (change.before, change.after)
    return [versions.held_by(each) for each in both if _is_a_copy(each)]


def _time(step: Step) -> str:
    return datetime.fromtimestamp(step["time"], UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


def _report(store: Store, step: Step, private: _Private | None) -> StepReport:
    files = [
        ChangedFile(
            each.path,
            changed_files.action_of(each),
            not versions.has_no_copy(each.before),
            each.fate == TAKEN_BACK,
            _diff(store.root, each, private, dict(store.copies.read(_contents_of(each, private)))) if private else None,
        )
        for each in changed_files.files_of(store.changes(step["id"]))
    ]
    who = (step["agent"] or None, step["session"] or None)
    return StepReport(
        step["id"], _time(step), *who, step["call"], not step["doubts"], step["doubts"], step["undoes"], files
    )


def _diff(root: str, change: Change, private: _Private, held: dict[str, bytes]) -> str:
    whole = portable(os.path.join(root, change.path))
    both = [None if versions.is_folder(each) else each for each in (change.before, change.after)]
    if private.covers(change):
        return f"{change.path}: a secret file, so no diff\n"
    if any(map(versions.is_git, both)) or any(map(versions.has_no_copy, both)):
        return f"{change.path}: {'a git folder' if any(map(versions.is_git, both)) else 'no copy'}, so no diff\n"
    if any(each and versions.held_by(each) not in held for each in both):
        return f"{change.path}: its copy is damaged or gone, so no diff\n"
    old, new = (held[versions.held_by(each)] if each else None for each in both)
    if b"\0" in (old or b"")[:8000] + (new or b"")[:8000]:
        return f"{change.path}: a binary file, so no diff\n"
    if old == new:
        return f"{change.path}: its mode went from {str(both[0])[3:6]} to {str(both[1])[3:6]}\n"
    before, after = (
        each and in_text.redact(each.decode(errors="replace"), private.known).encode() for each in (old, new)
    )
    return (
        unified(editing.Change(Path(whole), before, after), change.path) or f"{change.path}: a secret in it changed\n"
    )


def store_notes(root: str) -> Iterator[str]:
    """Its size, and what it does not keep."""
    if fault := places.fault_of(root):
        yield f"Undo is keeping nothing: {fault}."
    if not places.exists(root):
        return
    try:
        with Store(root, wait=2, keeps=False) as store:
            rows = {
                f"{folder}/{name}".lstrip("/"): row[1]
                for folder in store.folders()
                for name, row in store.rows(folder).items()
            }
            size, steps, notes = store.size(), len(store.steps()), store.notes
    except OSError as error:
        yield f"Undo's store cannot be read: {error}."
        return
    megabytes, gigabytes = size / (1 << 20), max_bytes() / (1 << 30)
    yield f"Undo keeps {steps:,} steps in {megabytes:,.1f} MB, at {store.folder}. The limit is {gigabytes:g} GB in all."
    unkept = [path for path, found in rows.items() if versions.has_no_copy(found)]
    unkept += [path for path, repo in notes["repos"].items() if not repo["whole"]]
    left_out = sorted(
        (path for path, found in rows.items() if found == versions.LEFT_OUT), key=lambda path: path.count("/")
    )
    for what, paths in (
        ("It leaves out", left_out),
        ("For their size, or for want of room or time, it has no copy of", unkept),
    ):
        more = f" and {len(paths) - _MOST_NAMED:,} more" * (len(paths) > _MOST_NAMED)
        yield from [f"{what} {', '.join(paths[:_MOST_NAMED])}{more}."] * bool(paths)
    if notes.get("entries", 0) > LARGE:
        rest = (
            "is not scanned"
            if notes["entries"] > VAST
            else "is scanned when a turn starts and ends, as one uncertain step"
        )
        yield f"The project is large, so each call covers what it names and what is under on_change. The rest {rest}."
