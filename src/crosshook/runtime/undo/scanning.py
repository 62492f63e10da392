"""Compares the disk with the store, and brings the store up to date. Only what has another stamp is read."""

from __future__ import annotations

import marshal
import os
import stat
import time
import zlib

from crosshook.runtime.store.repos import git_folder, is_inside
from crosshook.runtime.undo import git_folders, versions
from crosshook.runtime.undo.keeping import Keeper, Wanted
from crosshook.runtime.undo.settings import NONE, WHOLE, Settings
from crosshook.runtime.undo.versions import LEFT_OUT

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection

    from crosshook.runtime.undo.shapes import Found, Rows
    from crosshook.runtime.undo.store import Store

LARGE, VAST = 20_000, 500_000  # entries
STAGED = ".crosshook-undo.tmp"
_ON_WINDOWS = os.name == "nt"
_JUNCTION = 0xA0000003  # a link to a folder that Windows shows as a folder
_TICK_NS, _COARSE_TICK_NS = 20_000_000, 2_000_000_000


class _Folder:
    """One that has changed. In a `quiet` one nothing was known before, so nothing counts as a change."""

    def __init__(self, path: str, stamp: str, old: Rows, quiet: bool) -> None:
        self.path, self.stamp, self.old, self.quiet = path, stamp, old, quiet
        self.rows: Rows = {}
        self.below: dict[str, str] = {}


class Scan:
    """Looks at the `named` paths, with all that lies in them and beside them; with `whole`, at everything.

    With `afresh`, no call is open, so it may be decided anew which folders are left out.
    """

    def __init__(
        self, store: Store, settings: Settings, named: Collection[str] = (), *, whole: bool, afresh: bool = False
    ) -> None:
        self._store, self._settings, self._whole = store, settings, whole or "" in named
        self._named = set(named)
        self._on_the_way = {path[:at] for path in named for at, char in enumerate(path) if char == "/"}
        self._holding = {path.rpartition("/")[0] for path in named}  # there a file with no copy is tried again
        self._rethinks = afresh and self._whole and self._has_new_coverage()
        self._read_at = self._entries = 0
        self._changed: list[_Folder] = []
        self._wanted: list[tuple[_Folder, Wanted]] = []
        self._repos: dict[str, bool] = {}  # each with whether it is known to be new
        self._outline = store.outlines().get if self._whole else store.outline
        self.found: Found = {}

    def _has_new_coverage(self) -> bool:
        ignore = os.path.join(self._store.root, ".gitignore")
        coverage = repr([self._settings.table, os.path.exists(ignore) and os.stat(ignore).st_mtime_ns])
        is_new, self._store.notes["coverage"] = self._store.notes.get("coverage") != coverage, coverage
        return is_new

    def run(self, keeper: Keeper) -> Found:
        store = self._store
        waiting = [("", WHOLE, self._whole, False)]
        while waiting and self._entries <= VAST:
            waiting += self._visit(*waiting.pop())
        if self._whole:
            store.notes["entries"] = self._entries
        self._look_at_repos(keeper)
        self._read_at = time.time_ns()
        keeper.keep([wanted for _, wanted in self._wanted])
        for folder, wanted in self._wanted:
            self._note(folder, wanted)
        for folder in self._changed:
            self._compare(folder)
            is_settled = all(row[0] is not None for row in folder.rows.values())
            store.put_folder(folder.path, folder.stamp * is_settled, folder.below, folder.rows)
        return self.found

    def _visit(self, path: str, share: str, deep: bool, is_new: bool) -> list[tuple[str, str, bool, bool]]:
        """Gives the folders in it to go on with."""
        listing = _listing(os.path.join(self._store.root, path))
        if listing is None:
            return []
        self._entries += len(listing)
        packed = marshal.dumps([(name, _stamp_of(status)) for name, status in listing], 2)
        stamp, outline = f"{zlib.crc32(packed):x}-{zlib.adler32(packed):x}", self._outline(path)
        prefix, born = f"{path}/" if path else "", set()
        if outline and outline[0] == stamp and not self._rethinks and path not in self._holding:
            below = outline[1]
        else:
            folder = _Folder(path, stamp, self._store.rows(path), quiet=outline is None and not is_new)
            self._changed.append(folder)
            born = self._take_in(folder, listing, share, outline[1] if outline else {})
            below = folder.below
        return [
            (prefix + name, its_share, deep or name in born or prefix + name in self._named, name in born)
            for name, its_share in below.items()
            if deep or name in born or prefix + name in self._named or prefix + name in self._on_the_way
        ]

    def _take_in(
        self, folder: _Folder, listing: list[tuple[str, os.stat_result]], share: str, shares: dict[str, str]
    ) -> set[str]:
        """Gives the names of the folders that are new in it."""
        prefix, settings, born, files = f"{folder.path}/" if folder.path else "", self._settings, set(), {}
        for name, status in listing:
            if stat.S_IFMT(status.st_mode) not in (stat.S_IFREG, stat.S_IFDIR, stat.S_IFLNK) or name == STAGED:
                continue
            old = folder.old.get(name)
            if not stat.S_ISDIR(status.st_mode):
                is_kept = not settings.has_patterns or settings.keeps_file(prefix + name, share)
                files.update({name: status} if is_kept else {})
                folder.rows[name] = old if old and is_kept else [0, LEFT_OUT]
            elif name == ".git":
                self._repos[prefix + name] = not folder.quiet
            else:
                was = shares.get(name) or (NONE if old and old == [1, LEFT_OUT] else None)
                its_share = settings.share_of(prefix + name, share) if self._rethinks or not was else was
                folder.rows[name] = [1, LEFT_OUT] if its_share == NONE else [0, versions.version(status.st_mode)]
                folder.below.update({} if its_share == NONE else {name: its_share})
                born.update([name] if not was and not folder.quiet else [])
        stale = {name for name, status in files.items() if self._is_stale(prefix + name, folder.rows[name], status)}
        databases = {versions.database_of(name) for name in stale}
        for name in (name for name in files if versions.database_of(name) in databases):
            before = folder.old[name][1] if name in folder.old else None
            self._wanted.append((folder, Wanted(prefix + name, files[name], before, prefix + name in self._named)))
        return born

    def _is_stale(self, path: str, row: list[object], status: os.stat_result) -> bool:
        is_tried_again = (self._rethinks or path in self._named) and versions.has_no_copy(str(row[1]))
        return is_tried_again or row[0] != list(_stamp_of(status))

    def _note(self, folder: _Folder, wanted: Wanted) -> None:
        """A file as new as this scan could be written again within the clock's tick, and keep its stamp."""
        name, changed = wanted.path.rpartition("/")[2], max(wanted.status.st_ctime_ns, wanted.status.st_mtime_ns)
        tick = _TICK_NS if changed % 10**9 else _COARSE_TICK_NS
        is_settled = wanted.is_settled and abs(self._read_at - changed) > tick
        if wanted.version is None:
            del folder.rows[name]
            folder.stamp = ""
        else:
            folder.rows[name] = [list(_stamp_of(wanted.status)) if is_settled else None, wanted.version]
        if versions.is_as_marked(wanted.before, wanted.status):
            folder.old[name] = folder.rows.get(name, folder.old[name])

    def _compare(self, folder: _Folder) -> None:
        prefix = f"{folder.path}/" if folder.path else ""
        for name in () if folder.quiet else folder.old.keys() | folder.rows.keys():
            before, after = (rows[name][1] if name in rows else None for rows in (folder.old, folder.rows))
            if versions.is_folder(before) and not versions.is_folder(after):
                self._forget(prefix + name, quietly=after == LEFT_OUT)
            if before != after and LEFT_OUT not in (before, after):
                self.found[prefix + name] = before, after
                # A database comes back with its journal as it was then, even if that has not changed.
                for other in (each for each in versions.with_journals(name) if each in folder.rows):
                    self.found.setdefault(prefix + other, (folder.rows[other][1],) * 2)

    def _forget(self, path: str, *, quietly: bool) -> None:
        waiting = [path]
        for folder in waiting:
            for name, (_, before) in self._store.rows(folder).items():
                waiting += [f"{folder}/{name}"] * versions.is_folder(before)
                self.found.update({} if quietly or before == LEFT_OUT else {f"{folder}/{name}": (before, None)})
            self._store.drop_folder(folder)

    def _look_at_repos(self, keeper: Keeper) -> None:
        """A worktree's git folder lies outside it. It is copied only for the committed files that it holds."""
        root, repos = self._store.root, {**dict.fromkeys(self._store.notes["repos"], True), **self._repos}
        if self._wanted and not os.path.isdir(os.path.join(root, ".git")) and (shared := git_folder(root)):
            repos.update({} if is_inside(shared, root) else {os.path.realpath(shared): False})
        for path in [path for path in repos if path.rpartition("/")[2] == ".git" and not os.path.isabs(path)]:
            repos.update({each: False for each in git_folders.modules_of(root, path) if each not in repos})
        for path, counts in repos.items():
            change = git_folders.look_at(self._store, path, keeper.has_room)
            if change and counts and not os.path.isabs(path):
                self.found[path] = change


def _listing(folder: str) -> list[tuple[str, os.stat_result]] | None:
    """None if it cannot be read, and then it is taken to be as it was."""
    try:
        if _ON_WINDOWS:
            found = _statuses(os.listdir(folder), os.path.join(folder, ""), None)
            return [each for each in found if getattr(each[1], "st_reparse_tag", 0) != _JUNCTION]
        descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)  # so that its path is not walked for each file
        try:
            return _statuses(os.listdir(descriptor), "", descriptor)
        finally:
            os.close(descriptor)
    except (FileNotFoundError, NotADirectoryError):
        return []
    except OSError:
        return None


def _statuses(names: list[str], prefix: str, descriptor: int | None) -> list[tuple[str, os.stat_result]]:
    found = []
    for name in names:
        try:
            found.append((name, os.lstat(prefix + name, dir_fd=descriptor)))
        except FileNotFoundError:
            continue
    return found


def _stamp_of(status: os.stat_result) -> tuple[int, ...]:
    if stat.S_ISDIR(status.st_mode):
        return (status.st_mode,)
    return status.st_mode, status.st_size, status.st_mtime_ns, status.st_ctime_ns
