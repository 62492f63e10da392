"""Takes steps back. What it replaces is kept first, so that this is a step too."""

from __future__ import annotations

import os
import stat

from crosshook.runtime.undo import git_folders, versions
from crosshook.runtime.undo.copies import content_of, id_of
from crosshook.runtime.undo.journal import Journal, is_of_a_file
from crosshook.runtime.undo.scanning import STAGED
from crosshook.runtime.undo.store import LEFT, TAKEN_BACK, Change
from crosshook.runtime.undo.versions import LEFT_OUT, has_no_copy, held_by, is_folder, is_git

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator, Sequence

CHANGED_SINCE = "it has changed since; --force restores it anyway"
NO_COPY = "there is no copy of what it was"
NO_COPY_OF_IT = "there is no copy of what it is now; --force makes one"
OUTSIDE = "it lies outside the project, so restoring it needs a terminal"
_LEFT_OUT_NOW = "it is left out now, so there is no copy of what it is"
_DAMAGED = "the copy of what it was is damaged or gone"
_STAYS = "it is not empty"
_WITH_ITS_JOURNAL = "a database is restored with its journal, or not at all"


class Target:
    """One path to restore, and the `changes` that this takes back, the newest first. `left` says why it is not done."""

    __slots__ = ("changes", "earlier", "left", "now", "path", "wanted")

    def __init__(self, path: str, now: str | None, changes: list[Change]) -> None:
        self.path, self.now, self.changes = path, now, changes
        self.wanted = changes[-1].before if changes else None
        self.left: str | None = None
        self.earlier: list[Change] = []  # those that stay, as somebody else changed the file after them

    @property
    def is_a_file(self) -> bool:
        return is_of_a_file(Change(0, self.path, self.now, self.wanted))


class Restore:
    """Making one brings the store up to date for these paths. `run` then writes."""

    def __init__(self, journal: Journal, changes: Sequence[Change], *, force: bool, outside: bool) -> None:
        self._journal, self._store, self._force = journal, journal.store, force
        by_path: dict[str, list[Change]] = {}
        for change in sorted(changes, key=lambda change: -change.step):
            if ".." not in change.path.replace("\\", "/").split("/"):
                by_path.setdefault(change.path, []).append(change)
        now = self._present(by_path)
        self._follow_moves(by_path, now)
        self.targets = [self._target(path, now[path], held, outside) for path, held in sorted(by_path.items())]
        self._keep_databases_whole(now)
        self._check_copies()

    def _present(self, by_path: dict[str, list[Change]]) -> dict[str, str | None]:
        paths = {each for path in by_path for each in (path, *versions.with_journals(path))}
        keeper = self._journal.keeper(at_any_cost=self._force)
        self._journal.look([path for path in by_path if not os.path.isabs(path)], keeper=keeper)
        outside = {path: by_path[path][0].after if path in by_path else None for path in paths if os.path.isabs(path)}
        found = self._journal.versions_outside(outside, keeper)
        inside = [path for path in paths if path not in found]
        rows = {folder: self._store.rows(folder) for folder in {path.rpartition("/")[0] for path in inside}}
        for path in inside:
            folder, _, name = path.rpartition("/")
            repo = self._store.notes["repos"].get(path)
            found[path] = git_folders.version_of(repo) if repo else rows[folder].get(name, [0, None])[1]
        return found

    def _follow_moves(self, by_path: dict[str, list[Change]], now: dict[str, str | None]) -> None:
        """A file with no copy that was only moved has one, once it has been kept in its new place."""
        moved = {
            (each.step, each.after): now[path]
            for path, (each, *_) in by_path.items()
            if has_no_copy(each.after) and now[path] and not has_no_copy(now[path])
            if self._is_as_marked(Target(path, None, [each]))
        }
        for each in (each for changes in by_path.values() for each in changes if each.after is None):
            each.before = moved.get((each.step, each.before), each.before)

    def _target(self, path: str, now: str | None, changes: list[Change], outside: bool) -> Target:
        """Somebody else's edit between two of the steps ends the way back, unless forced."""
        count = next((at for at in range(1, len(changes)) if changes[at].after != changes[at - 1].before), len(changes))
        is_done = now == changes[-1].before
        target = Target(path, now, changes if self._force or is_done else changes[:count])
        target.earlier = changes[len(target.changes) :]
        is_as_left = any(now in (each.after, each.before) for each in target.changes) or self._is_as_marked(target)
        if now == target.wanted or (is_folder(now) and is_folder(target.wanted) and not is_as_left):
            target.wanted = now
        elif has_no_copy(target.wanted) or (is_git(target.wanted) and str(target.wanted).endswith(":")):
            target.left = NO_COPY
        elif now == LEFT_OUT:
            target.left = _LEFT_OUT_NOW
        elif not (is_as_left or self._force):
            target.left = CHANGED_SINCE
        elif has_no_copy(now) or (is_git(now) and str(now).endswith(":")):
            target.left = NO_COPY_OF_IT
        elif os.path.isabs(path) and not outside:
            target.left = OUTSIDE
        return target

    def _is_as_marked(self, target: Target) -> bool:
        path = self._on_disk(target)
        return os.path.lexists(path) and versions.is_as_marked(target.changes[0].after, os.lstat(path))

    def _keep_databases_whole(self, now: dict[str, str | None]) -> None:
        by_path = {target.path: target for target in self.targets}
        for target in [each for each in self.targets if each.is_a_file and not each.left]:
            for path in (path for path in versions.with_journals(target.path) if path not in by_path and now[path]):
                by_path[path] = Target(path, now[path], [])  # it has come since
                by_path[path].left = None if self._force and not has_no_copy(now[path]) else CHANGED_SINCE
                self.targets.append(by_path[path])
        stuck = {versions.database_of(each.path) for each in self.targets if each.left}
        for target in (each for each in self.targets if versions.database_of(each.path) in stuck and each.is_a_file):
            target.left = target.left or _WITH_ITS_JOURNAL

    def _check_copies(self) -> None:
        """Both what is to come back and what is to go must be sound."""
        files = [each for each in self.to_do() if each.is_a_file]
        names = {held_by(found) for each in files for found in (each.wanted, each.now) if not is_git(found)}
        sound = {"", *(name for name, _ in self._store.copies.read(names - {""}))}
        for each in files:
            has_copy = (
                os.path.isdir(git_folders.copy_of(self._store, str(each.wanted))) if is_git(each.wanted) else None
            )
            if has_copy is False or (has_copy is None and held_by(each.wanted) not in sound):
                each.left = _DAMAGED
            elif not is_git(each.now) and held_by(each.now) not in sound and not self._keep_again(each):
                each.left = CHANGED_SINCE
        stuck = {versions.database_of(each.path) for each in files if each.left}
        for each in (each for each in files if versions.database_of(each.path) in stuck):
            each.left = each.left or _WITH_ITS_JOURNAL

    def _keep_again(self, target: Target) -> bool:
        data, name = content_of(self._on_disk(target)), held_by(target.now)
        if id_of(data, name) == name:
            self._store.copies.put(name, data)
        return id_of(data, name) == name

    def to_do(self) -> list[Target]:
        return [each for each in self.targets if not each.left and each.now != each.wanted]

    def run(self, call: str, session: str = "") -> int:
        """The number of its own step, or 0 if there was nothing to do. That is on record before anything is written."""
        store, targets, number = self._store, self.to_do(), 0
        if targets:
            step = self._journal.new_step(session, call)
            step["undoes"] = sorted({change.step for each in targets for change in each.changes})
            number = store.put_step(step)
            for each in targets:
                store.put_change(Change(number, each.path, each.now, each.wanted))
            store.commit()
            self._write(targets)
        for each in (each for each in targets if each.left):
            store.drop_change(Change(number, each.path, None, None))
        if number and not any(map(is_of_a_file, store.changes(number))):
            store.drop_step(number)
            number = 0
        self._note_fates(bool(number))
        if inside := [each.path for each in targets if not os.path.isabs(each.path)]:
            self._journal.catch_up(inside)
        for each in (each for each in self.to_do() if is_git(each.wanted) and number):  # it has a new stamp
            now = git_folders.version_of(store.notes["repos"].get(each.path))
            store.put_change(Change(number, each.path, each.now, now))
        return number

    def _write(self, targets: list[Target]) -> None:
        for each in (each for each in targets if is_folder(each.now) and is_folder(each.wanted)):
            self._attempt(each, self._open_folder)
        for each in sorted(targets, key=lambda each: each.path, reverse=True):
            replaces_in_place = each.wanted and not any(
                f(v) for f in (is_folder, is_git) for v in (each.now, each.wanted)
            )
            if each.now and not replaces_in_place and not (is_folder(each.now) and is_folder(each.wanted)):
                self._attempt(each, self._remove)
        by_content: dict[str, list[Target]] = {}
        for each in sorted((each for each in targets if each.wanted and not each.left), key=lambda each: each.path):
            if is_folder(each.wanted) or is_git(each.wanted):
                self._attempt(each, self._make_folder)
            else:
                by_content.setdefault(held_by(each.wanted), []).append(each)
        for name, data in self._store.copies.read(list(by_content)):
            for each in by_content.pop(name):
                self._attempt(each, self._put, data)
        for each in (each for same in by_content.values() for each in same):
            each.left = _DAMAGED
        for each in reversed([each for each in targets if is_folder(each.wanted) and not each.left]):
            self._attempt(each, lambda each, path: os.chmod(path, stat.S_IMODE(versions.mode_of(each.wanted))))

    def _attempt(self, target: Target, action: Callable[..., None], *more: object) -> None:
        path = self._on_disk(target)
        try:
            if os.path.realpath(os.path.dirname(path)) != os.path.dirname(path):
                target.left = "a link now stands on the way to it"
            else:
                action(target, path, *more)
        except OSError as error:
            is_in_use = is_folder(target.now) and target.wanted is None  # a folder that holds more by now just stays
            target.left = _STAYS if is_in_use else f"it cannot be written ({error.strerror})"

    def _on_disk(self, target: Target) -> str:
        return os.path.normpath(os.path.join(self._store.root, target.path))

    def _remove(self, target: Target, path: str) -> None:
        if is_git(target.now):
            git_folders.remove(path)
        elif is_folder(target.now):
            os.rmdir(path)
        else:
            git_folders.let_go(path)
            os.unlink(path)

    def _open_folder(self, target: Target, path: str) -> None:
        """The step may have made it read-only. Its mode is put back last."""
        os.chmod(path, stat.S_IMODE(versions.mode_of(str(target.now))) | stat.S_IRWXU)

    def _make_folder(self, target: Target, path: str) -> None:
        os.makedirs(path, exist_ok=True)
        if target.wanted and is_git(target.wanted):
            git_folders.put_back(self._store, target.wanted, path)

    def _put(self, target: Target, path: str, data: bytes) -> None:
        """The file is whole at every moment, and never more readable than it was."""
        wanted, staged = str(target.wanted), os.path.join(os.path.dirname(path), STAGED)
        os.makedirs(os.path.dirname(path), exist_ok=True)
        git_folders.remove(staged)
        try:
            if versions.is_link(wanted):
                os.symlink(os.fsdecode(data), staged)
            else:
                with open(staged, "xb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
                    file.write(data)
                os.chmod(staged, stat.S_IMODE(versions.mode_of(wanted)))
            git_folders.let_go(path)
            os.replace(staged, path)
        finally:
            git_folders.remove(staged)

    def _note_fates(self, has_done_something: bool) -> None:
        """A step of which nothing could be restored stays the latest, unless nothing that a person does would help."""
        for target in self.targets:
            is_hopeless = target.left in (NO_COPY, _LEFT_OUT_NOW, _DAMAGED)
            fate = TAKEN_BACK if target.left in (None, _STAYS) else LEFT if has_done_something or is_hopeless else 0
            for change in target.changes:
                self._set_fate(change, fate)

    def _set_fate(self, change: Change, fate: int) -> None:
        """Taking an undo back redoes what it took back, and so on down."""
        change.fate = fate
        self._store.put_change(change)
        step = self._store.step(change.step) if fate == TAKEN_BACK or not fate else None
        for earlier in self._store.history(change.path) if step and step["undoes"] else ():
            if step and earlier.step in step["undoes"]:
                self._set_fate(earlier, 0 if fate else TAKEN_BACK)

    def left(self) -> Iterator[tuple[str, str]]:
        """Each file that was not restored, or not all the way, and why."""
        for each in self.targets:
            if each.left not in (None, _STAYS) and (each.is_a_file or each.wanted):
                yield each.path, str(each.left)
            elif each.earlier and each.left is None and any(map(is_of_a_file, each.earlier)):
                yield each.path, "it is back only as far as somebody's edit between two steps; --force goes past that"
