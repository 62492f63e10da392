"""What a glob, or a `find`, names on the disk. The nearest folders are searched first, up to a limit."""

from __future__ import annotations

import os

from crosshook.runtime.matching.globs import is_glob, matches, matches_name
from crosshook.runtime.matching.spelling import on_disk

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Protocol

    class Sieve(Protocol):
        def keeps(self, path: str) -> bool: ...
        def skips(self, folder: str) -> bool: ...


MAX_FOUND, MAX_FOLDERS = 10_000, 5000
_MAX_PATH, _MAX_LEFT = 4096, 200


class Search:
    """`found` are the paths. Where a limit was met, more with a `name` like that may lie below the folders `left`.

    With a listing's `sieve`, a wildcard takes names that start with a dot. `**` stands for any folders.
    """

    def __init__(self, pattern: str, sieve: Sieve | None = None) -> None:
        self._sieve = sieve
        self.found: list[str] = []
        self.left: list[str] = []
        parts = pattern.split("/")
        self.name, self._fits = parts[-1], matches if sieve else matches_name
        fixed = next((at for at, part in enumerate(parts) if is_glob(part)), None)
        if fixed is not None and len(pattern) <= _MAX_PATH:
            self._search("/".join(parts[:fixed]), [*parts[fixed:], *["*"] * (self.name == "**")])
        if sieve:
            self.found = list(filter(sieve.keeps, self.found))

    def _search(self, start: str, parts: list[str]) -> None:
        waiting, listings = [(start, 0)], dict[str, list[os.DirEntry[str]]]()
        queued = set(waiting)
        for count, (folder, at) in enumerate(waiting):
            if len(listings) > MAX_FOLDERS or len(self.found) > MAX_FOUND:
                self.left = _fewer([each for each, _ in waiting[count:]])
                return
            if self._sieve and folder != start and self._sieve.skips(folder):
                continue
            if not is_glob(parts[at]):
                steps = [(f"{folder}/{parts[at]}", at + 1)] * os.path.lexists(on_disk(f"{folder}/{parts[at]}"))
            else:
                listings[folder] = listings.get(folder) or _entries(folder)
                steps = self._steps(folder, listings[folder], parts, at)
            self.found += [path for path, reached in steps if reached == len(parts)]
            waiting += [step for step in steps if step[1] < len(parts) and step not in queued]
            queued.update(steps)

    def _steps(self, folder: str, entries: list[os.DirEntry[str]], parts: list[str], at: int) -> list[tuple[str, int]]:
        if parts[at] == "**":
            below = (each for each in entries if each.is_dir(follow_symlinks=False) and self._fits("*", each.name))
            return [(folder, at + 1), *((f"{folder}/{each.name}", at) for each in below)]
        fitting = (each for each in entries if self._fits(parts[at], each.name) or parts[at] == each.name)
        return [(f"{folder}/{each.name}", at + 1) for each in fitting if at + 1 == len(parts) or _is_folder(each)]


def _is_folder(entry: os.DirEntry[str]) -> bool:
    return entry.is_dir(follow_symlinks=False) or (entry.is_symlink() and os.path.isdir(entry.path))


def _entries(folder: str) -> list[os.DirEntry[str]]:
    try:
        return list(os.scandir(on_disk(folder or "/")))
    except (OSError, ValueError):
        return []


def _fewer(folders: list[str]) -> list[str]:
    """Folders that hold all of these."""
    depth = max(folder.count("/") for folder in folders)
    while len(found := list({"/".join(folder.split("/")[: depth + 1]): 0 for folder in folders})) > _MAX_LEFT:
        depth -= 1
    return [folder or "/" for folder in found]
