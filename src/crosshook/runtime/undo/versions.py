"""A version is what stood at a path: its mode in octal, a space, and what it held. None stands for nothing.

What it held is git's id for a file's bytes or a link's text, nothing for a folder, or `git`, a number and a stamp
for a `.git` folder. For a file with no copy it is a mark, its size and its time.
"""

from __future__ import annotations

import os
import stat

LEFT_OUT = "left out"
NOT_KEPT, NOT_YET = "!", "?"  # it was too large or there was no room; there was no time
GIT = "git"
_JOURNALS = ("-wal", "-shm", "-journal", ".wal")


def version(mode: int, held: str = "") -> str:
    return f"{mode:o} {held}"


def without_a_copy(status: os.stat_result, mark: str = NOT_KEPT) -> str:
    return version(status.st_mode, f"{mark}{status.st_size}-{status.st_mtime_ns}")


def mode_of(found: str) -> int:
    return int(found.partition(" ")[0], 8)


def held_by(found: str | None) -> str:
    return (found or "").partition(" ")[2]


def is_folder(found: str | None) -> bool:
    return found is not None and found.endswith(" ")


def is_git(found: str | None) -> bool:
    return held_by(found).startswith(GIT)


def is_link(found: str) -> bool:
    return stat.S_ISLNK(mode_of(found))


def has_no_copy(found: str | None) -> bool:
    return held_by(found).startswith((NOT_KEPT, NOT_YET))


def is_as_marked(found: str | None, status: os.stat_result) -> bool:
    """For a version with no copy: whether the file still has that mode, size and time."""
    return found in (without_a_copy(status), without_a_copy(status, NOT_YET))


def database_of(path: str) -> str:
    """The file whose journal this may be, or else itself."""
    return next((path[: -len(ending)] for ending in _JOURNALS if path.endswith(ending)), path)


def with_journals(path: str) -> list[str]:
    return [database_of(path) + ending for ending in ("", *_JOURNALS)]
