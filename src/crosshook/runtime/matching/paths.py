"""Path patterns. `depths` is the engine; each language says how its patterns split and how one name matches."""

from __future__ import annotations

import os
import sys

from crosshook.runtime.matching.globs import matches, wildcard
from crosshook.runtime.matching.spelling import caseless, home_folder, on_disk, portable, real, segments

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Collection

    Place = tuple[list[list[str]], list[str]]  # a path's segments from each base that holds it, and its own name

_MAX_FILES = 20_000
IGNORES_CASE = sys.platform in ("darwin", "win32")


def depths(wanted: list[str], found: list[str], same: Callable[[str, str], bool]) -> set[int]:
    """How many leading segments of a path the pattern can match. `**` stands for any number of them."""
    reached = {0}
    for part in wanted:
        if part == "**":
            reached = set(range(min(reached), len(found) + 1))
        else:
            reached = {index + 1 for index in reached if index < len(found) and same(part, found[index])}
        if not reached:
            break
    return reached


def folded(text: str) -> str:
    return caseless(text) if IGNORES_CASE else text


class PathMatcher:
    """The patterns of permissions and rules, against one absolute path and where its links lead.

    Only `*` and `**` are special. A pattern starts at `root`, `~/` or `/`; one with no slash is a name at any depth.
    It covers all that lies beneath what it matches.
    """

    __slots__ = ("_places", "_spellings")

    def __init__(self, path: str) -> None:
        path = portable(path)
        self._spellings = [segments(folded(each)) for each in dict.fromkeys((path, real(path)))]
        self._places: dict[str, list[Place]] = {}

    @property
    def names(self) -> set[str]:
        """Every folder and file name on the way to it."""
        return {name for spelling in self._spellings for name in spelling}

    def matches(self, pattern: str, root: str, by_name: bool = True) -> bool:
        """Without `by_name`, only where its links lead counts."""
        root, wanted = _split(pattern, root)
        anywhere = "/" not in pattern or pattern.startswith("**/")
        return any(
            depths(wanted, found, wildcard)
            for inside, name in self._from(root)[0 if by_name else -1 :]
            for found in inside or ([name] if anywhere else [])
        )

    def may_hold(self, pattern: str, root: str) -> bool:
        """Whether this is a folder on the way to what a pattern names. A name at any depth leads through none."""
        root, wanted = _split(pattern, root)
        if wanted[:1] == ["**"]:
            return False
        whole = [*segments(folded(root)), *wanted]
        heads = [whole[:count] for count in range(len(whole))]
        return any(len(found) in depths(head, found, wildcard) for found in self._spellings for head in heads)

    def _from(self, root: str) -> list[Place]:
        if root not in self._places:
            bases = [segments(folded(each)) for each in dict.fromkeys((root, real(root)))]
            self._places[root] = [
                ([found[len(base) :] for base in bases if found[: len(base)] == base], found[-1:])
                for found in self._spellings
            ]
        return self._places[root]


def _split(pattern: str, root: str) -> tuple[str, list[str]]:
    """The folder that a pattern starts at, and its segments from there."""
    pattern = pattern.replace("\\", "/")
    if pattern.startswith("~/"):
        root, pattern = home_folder(), "./" + pattern[2:]
    elif pattern.startswith("/") or pattern[1:3] == ":/":
        fixed = pattern.partition("*")[0].rpartition("/")[0]
        root, pattern = fixed + "/", "./" + pattern[len(fixed) + 1 :]
    return portable(root), segments(folded(pattern if "/" in pattern else "**/" + pattern))


def path_matches(pattern: str, path: str, root: str) -> bool:
    return PathMatcher(path).matches(pattern, root)


def files_named_below(folder: str, patterns: Collection[str], root: str) -> list[str]:
    """The files on the disk that go with a folder, if it lies on the way to what one of the patterns names."""
    matcher = PathMatcher(folder)
    if not os.path.isdir(on_disk(folder)) or not any(matcher.may_hold(pattern, root) for pattern in patterns):
        return []
    found: list[str] = []
    for parent, folders, files in os.walk(on_disk(folder)):
        here = PathMatcher(parent)
        if len(found) > _MAX_FILES or not any(here.may_hold(pattern, root) for pattern in patterns):
            folders.clear()
        found += [portable(os.path.join(parent, name)) for name in files + folders]
    return found


def ends_with_glob(pattern: str, path: str) -> bool:
    """The patterns of `[tdd]`: a shell glob whose `*` crosses folders, from any folder of a relative path."""
    return matches(pattern, path) or matches("*/" + pattern, path)
