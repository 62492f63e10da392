"""Gives files their versions, and keeps a copy of each unless git has one, or there is no room or time."""

from __future__ import annotations

import os
import time

from crosshook.runtime.store.repos import own_git_folder, top_of
from crosshook.runtime.undo import versions
from crosshook.runtime.undo.copies import content_of, id_of, on_the_disk
from crosshook.runtime.undo.limits import Room
from crosshook.runtime.undo.versions import NOT_KEPT, NOT_YET

TYPE_CHECKING = False
if TYPE_CHECKING:
    from crosshook.runtime.undo.store import Store

_WORTH_ASKING_GIT = 30  # files
_SHARE_OF_A_FOLDER = 8  # one top folder's new files take at most an eighth of the machine's limit at a time


class Wanted:
    """A file to look into. Its `version` is None if it has gone meanwhile."""

    __slots__ = ("before", "is_named", "is_settled", "path", "status", "version")

    def __init__(self, path: str, status: os.stat_result, before: str | None, is_named: bool = False) -> None:
        self.path, self.status, self.before, self.is_named = path, status, before, is_named
        self.version: str | None = None
        self.is_settled = True


class Keeper:
    """`unkept` lists the files that found no room. With `at_any_cost`, a named file is kept whatever the limits."""

    def __init__(self, store: Store, max_file_bytes: int, seconds: float, *, at_any_cost: bool = False) -> None:
        self._store, self._max_file_bytes, self._at_any_cost = store, max_file_bytes, at_any_cost
        self._ends_at = time.monotonic() + seconds
        self._room: Room | None = None
        self._in_git: dict[str, str] = {}  # by path: an id that the copy of its git folder holds
        self._spent: dict[str, int] = {}
        self.unkept: list[str] = []

    @property
    def room(self) -> Room:
        self._room = self._room or Room(self._store)
        return self._room

    def has_room(self, size: int) -> bool:
        return size <= 0 or self.room.fits(size)

    def keep(self, files: list[Wanted], *, may_forget: bool = True) -> None:
        small = [each for each in files if each.status.st_size <= self._max_file_bytes]
        if len(small) >= _WORTH_ASKING_GIT:
            self._ask_git(small)
        left = sorted((each for each in files if not each.version), key=lambda e: (not e.is_named, e.status.st_size))
        if left and may_forget:
            self.room.make(sum(on_the_disk(each.status.st_size) for each in small if not each.version))
        for each in left:
            self._read(each)
        _keep_databases_whole(files, self._store.root)

    def _ask_git(self, files: list[Wanted]) -> None:
        from crosshook.runtime.store.asking_git import blob_sizes, in_the_index

        store = self._store
        for path, repo in store.notes["repos"].items():
            top = store.root if os.path.isabs(path) else os.path.join(store.root, os.path.dirname(path))
            prefix = "" if os.path.isabs(path) else path.removesuffix(".git")
            within = {each.path[len(prefix) :]: each for each in files if each.path.startswith(prefix)}
            index_file = os.path.join(own_git_folder(top_of(top) or top), "index")
            if len(within) < _WORTH_ASKING_GIT or not os.path.exists(index_file):
                continue
            written, index = os.stat(index_file).st_mtime_ns, in_the_index(top)
            holder = os.path.join(store.copies.git_copies, str(repo["number"]))
            tracked = [(each, index[name]) for name, each in within.items() if name in index]
            sizes = blob_sizes(holder if repo["whole"] else os.path.join(store.root, path), [e[0] for _, e in tracked])
            for each, (name, ctime, mtime, size) in tracked:
                status = each.status
                if sizes.get(name) == status.st_size:  # else git has changed its line ends
                    self._in_git[each.path] = name
                    is_clean = (ctime, mtime, size) == (status.st_ctime_ns, status.st_mtime_ns, status.st_size)
                    if is_clean and ctime < written and len(name) == len(versions.held_by(each.before) or name):
                        each.version = versions.version(status.st_mode, name)

    def _read(self, each: Wanted) -> None:
        status, insists = each.status, self._at_any_cost and each.is_named
        each.version = versions.without_a_copy(status)
        if status.st_size > self._max_file_bytes and not insists:
            return
        if time.monotonic() > self._ends_at and not insists:
            each.version, each.is_settled = versions.without_a_copy(status, NOT_YET), False
            return
        try:
            data = content_of(os.path.join(self._store.root, each.path))
        except OSError as error:
            each.version = None if isinstance(error, FileNotFoundError) else each.version
            return
        earlier, copies = versions.held_by(each.before), self._store.copies
        if len(earlier) in (40, 64):  # a crash may have emptied our copy, so an empty one proves nothing
            name = earlier if data and copies.has(earlier, data) else id_of(data, earlier)
        else:
            name = id_of(data, self._in_git.get(each.path, ""))
        is_held = name == self._in_git.get(each.path) or (name == earlier and not insists) or copies.has(name, data)
        if is_held or insists or self._finds_room(each, len(data)):
            each.version = versions.version(status.st_mode, name)
            if not is_held:
                copies.put(name, data)
        else:
            self.unkept.append(each.path)

    def _finds_room(self, each: Wanted, size: int) -> bool:
        """A folder of data must not take the room that the source needs."""
        top = each.path.partition("/")[0] if "/" in each.path and each.before is None and not each.is_named else None
        if top:
            self._spent[top] = self._spent.get(top, 0) + on_the_disk(size)
        return self._spent.get(top or "", 0) <= self.room.limit // _SHARE_OF_A_FOLDER and self.room.fits(
            on_the_disk(size)
        )


def _keep_databases_whole(files: list[Wanted], root: str) -> None:
    """A database is of no use without its journal, or if either was written while we read."""
    journalled = {versions.database_of(each.path) for each in files if versions.database_of(each.path) != each.path}
    groups: dict[str, list[Wanted]] = {}
    for each in files if journalled else ():
        groups.setdefault(versions.database_of(each.path), []).append(each)
    for members in (groups[name] for name in journalled if len(groups[name]) > 1):
        has_moved = any(_has_moved(each, root) for each in members if not each.path.endswith("-shm"))
        if has_moved or any(versions.has_no_copy(each.version) for each in members):
            for each in (each for each in members if each.version):
                each.version = versions.without_a_copy(each.status, NOT_YET if has_moved else NOT_KEPT)
                each.is_settled = each.is_settled and not has_moved


def _has_moved(each: Wanted, root: str) -> bool:
    try:
        now = os.lstat(os.path.join(root, each.path))
    except OSError:
        return True
    return (now.st_size, now.st_mtime_ns) != (each.status.st_size, each.status.st_mtime_ns)
