"""Lists of patterns written as in .gitignore."""

from __future__ import annotations

from crosshook.runtime.matching.globs import is_glob, matches, reaches
from crosshook.runtime.matching.paths import depths, folded
from crosshook.runtime.matching.spelling import anchored, is_within, segments

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

_ANY_CHILD = "\ufdd0"  # a name that only a pattern for every name matches


class _Line:
    """`inside` holds the segments from the root, and `real` those from `/` where it may name a real path."""

    __slots__ = ("folders_only", "inside", "negated", "real")

    def __init__(self, text: str, root: str, home: str | None) -> None:
        self.negated = text.startswith("!")
        text = text[self.negated :]
        self.folders_only = text.endswith("/")
        text = text.rstrip("/") or "/"
        is_real = text.startswith(("/", "~/")) or text == "~" or text[1:3] in (":/", ":\\") or ".." in text.split("/")
        self.inside = _segments(text if "/" in text else "**/" + text)
        self.real = None
        if home is not None and is_real:
            self.real = _segments(anchored(home + text[1:] if text[0] == "~" else text, root))


def _segments(pattern: str) -> list[str]:
    parts = ["**" if len(part) > 1 and not part.strip("*") else part for part in segments(folded(pattern))]
    return [*parts[:-1], "*", "**"] if parts[-1:] == ["**"] else parts  # `a/**` is what is in `a`, not `a` itself


def _same(pattern: str, name: str) -> bool:
    return matches(pattern, name, escapes=True)


def _trimmed(line: str) -> str:
    text = line.rstrip("\r\n").rstrip(" ")
    escaped = (len(text) - len(text.rstrip("\\"))) % 2
    return line[: len(text) + escaped]


class IgnoreList:
    """The last line that matches decides, and `!` cannot bring back what lies in a listed folder.

    With `home`, a line that starts at `/` or `~` also names that real path, and a bare name counts outside `root` too.
    """

    def __init__(self, lines: Iterable[str], root: str, home: str | None = None) -> None:
        texts = (_trimmed(line) for line in lines if not line.startswith("#"))
        self._lines = [_Line(text, root, home) for text in texts if text.strip("!")]
        self._root = root
        self._reaches_outside = home is not None

    def lists(self, path: str, is_folder: bool = False) -> bool:
        """Git's own answer for an absolute path."""
        found, root = segments(folded(path)), segments(folded(self._root))
        inside = found[: len(root)] == root
        if not inside and not self._reaches_outside:
            return False
        top = len(root) if inside else 0
        listed: dict[int, bool] = {}  # by depth
        for line in self._lines:
            reached = set()
            if line.inside and (inside or line.inside[:-1] == ["**"]):
                reached = {top + depth for depth in depths(line.inside, found[top:], _same) if depth}
            if line.real is not None:
                reached |= {max(depth, min(top + 1, len(found))) for depth in depths(line.real, found, _same)}
            if line.folders_only and not is_folder:
                reached.discard(len(found))
            listed.update(dict.fromkeys(reached, not line.negated))
        return any(listed.values())

    def is_touched(self, path: str, is_folder: bool, whole_tree: bool = False) -> bool:
        """Also for a folder whose every entry is listed, a glob, and with `whole_tree` a folder above a listed path."""
        if self.lists(path, is_folder) or (is_folder and self.lists(f"{path}/{_ANY_CHILD}")):
            return True
        if not (whole_tree or is_glob(path)):
            return False
        path = folded(path)
        return any(
            (whole_tree or named.count("/") == path.count("/"))
            and (reaches(path, named) or (whole_tree and is_within(named, path)))
            and self.lists(named, is_folder=True)
            for named in self._named_paths()
        )

    def _named_paths(self) -> Iterable[str]:
        """Each line read as one path."""
        for line in self._lines:
            for base, parts in ((folded(self._root).rstrip("/"), line.inside), ("", line.real)):
                if parts and not line.negated:
                    yield "/".join([base, *(part for part in parts if part != "**")])
