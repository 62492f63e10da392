"""Path patterns: as in .gitignore, plus `{a,b}`.

A pattern has a *sure* reading, and a further one that counts only where it tightens. The sure reading of the guard's
lists is git's. That of all others is plain: only `*` and `**` are special, and a leading `/` is the system's root.
"""

from __future__ import annotations

from crosshook.runtime.matching.globs import alternatives, is_glob, matches, matches_either_way, reaches, wildcard
from crosshook.runtime.matching.spelling import (
    IGNORES_CASE,
    anchored,
    caseless,
    home_folder,
    is_within,
    portable,
    real,
    segments,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Iterator

    Reading = tuple[list[str], list[str]]  # the segments of the folder that a pattern starts at, and its own

_ANY_CHILD = "\ufdd0"  # a name that only a pattern for every name matches


def folded(text: str) -> str:
    return caseless(text) if IGNORES_CASE else text


class _Line:
    """`readings` start at the root, and `elsewhere` at other folders. `anywhere` also count outside the root."""

    __slots__ = ("anywhere", "elsewhere", "folders_only", "negated", "readings", "same")

    def __init__(self, same: Callable[[str, str], bool], negated: bool = False, folders_only: bool = False) -> None:
        self.same, self.negated, self.folders_only = same, negated, folders_only
        self.readings: list[Reading] = []
        self.elsewhere: list[Reading] = []
        self.anywhere: list[list[str]] = []


class PathList:
    """The last line that matches decides, and `!` cannot bring back what lies in a listed folder.

    A line covers all that lies beneath what it matches. With `home`, one that starts at `/` or `~` also names that real
    path, and a bare name counts outside `root` too: with `gitignore` as any step of a path, and else as its last.
    `twin` gives the place under `root` that a path in another checkout stands for.
    """

    def __init__(
        self,
        lines: Iterable[str],
        root: str,
        home: str | None = None,
        *,
        gitignore: bool = False,
        further: bool = True,
        twin: Callable[[str], str | None] = lambda _: None,
    ) -> None:
        self._root, self._home, self._gitignore, self._twin = root, home, gitignore, twin
        self._tops = _starts(root)
        self._lines: list[_Line] = []
        for line in lines:
            if gitignore:
                self._add_gitignore_line(_trimmed(line), further)
                continue
            for text in dict.fromkeys([line, *alternatives(line)]) if further else [line]:
                self._add_plainly(text, matches_either_way if further else wildcard)
                if further and (text[:1] == "/" or text[-1:] == "/" or "\\" in text):  # else git reads it no wider
                    self._add_as_git(text, matches_either_way, negated=False)

    def _add_gitignore_line(self, line: str, further: bool) -> None:
        negated = line.startswith("!")
        if line.strip("!") and not line.startswith("#"):
            wide = further and not negated
            for text in dict.fromkeys([line, *alternatives(line)]) if wide else [line[negated:]]:
                self._add_as_git(text, matches_either_way if wide else _matches_as_git, negated)

    def _add_as_git(self, text: str, same: Callable[[str, str], bool], negated: bool) -> None:
        line = _Line(same, negated, folders_only=text.endswith("/"))
        text = text.rstrip("/") or "/"
        wanted = _git_segments(text if "/" in text else "**/" + text)
        line.readings += [(top, wanted) for top in self._tops if wanted]
        if self._home is not None and self._gitignore:
            line.anywhere += [wanted] if wanted[:-1] == ["**"] else []
            if text.startswith(("/", "~/")) or text == "~" or text[1:3] in (":/", ":\\") or ".." in text.split("/"):
                whole = anchored(self._home + text[1:] if text[0] == "~" else text, self._root)
                line.elsewhere.append(([], _git_segments(whole)))
        self._lines.append(line)

    def _add_plainly(self, text: str, same: Callable[[str, str], bool]) -> None:
        line, tops, text = _Line(same), self._tops, text.replace("\\", "/")
        if text.startswith("~/"):
            tops, text = _starts(self._home or home_folder()), "./" + text[2:]
        elif text.startswith("/") or text[1:3] == ":/":
            line.elsewhere.append(([], segments(folded(portable(text)))))
            fixed = text.partition("*")[0].rpartition("/")[0]
            tops, text = _starts(fixed + "/"), "./" + text[len(fixed) + 1 :]
        wanted = segments(folded(text if "/" in text else "**/" + text))
        (line.readings if tops is self._tops else line.elsewhere).extend((top, wanted) for top in tops)
        line.anywhere += [wanted] if "/" not in text or text.startswith("**/") else []
        self._lines += [line] if text else []

    def lists(self, path: str, is_folder: bool = True) -> bool:
        """For an absolute path, by its spelling alone."""
        twin = self._twin(path)
        if twin is None:
            return self._lists(path, is_folder)
        return self._lists(twin, is_folder, elsewhere=False) or self._lists(path, is_folder, anywhere=False)

    def _lists(self, path: str, is_folder: bool, *, elsewhere: bool = True, anywhere: bool = True) -> bool:
        """Without `anywhere`, a name that counts at any depth is left out."""
        found = segments(folded(path))
        inside = next((len(top) for top in self._tops if found[: len(top)] == top), None)
        least = min((inside or 0) + 1, len(found))  # a folder above the root is listed as what is in the root
        listed: dict[int, bool] = {}  # by depth
        for line in self._lines:
            reached = {
                max(len(top) + depth, least)
                for top, wanted in line.readings + line.elsewhere * elsewhere
                if found[: len(top)] == top and (anywhere or wanted[:1] != ["**"] or (top, wanted) in line.elsewhere)
                for depth in _depths(wanted, found[len(top) :], line.same)
            }
            skipped = 0 if self._gitignore else max(len(found) - 1, 0)
            for wanted in line.anywhere if anywhere and inside is None else ():
                reached |= {skipped + depth for depth in _depths(wanted, found[skipped:], line.same)}
            if line.folders_only and not is_folder:
                reached.discard(len(found))
            listed.update(dict.fromkeys(reached, not line.negated))
        return any(listed.values())

    @property
    def has_any_depth(self) -> bool:
        return any(wanted[:1] == ["**"] for line in self._lines if not line.negated for _, wanted in line.readings)

    def last_names(self) -> Iterator[str]:
        """For each line, the glob of its last step that is more than wildcards. `*` if it has none."""
        for line in (line for line in self._lines if not line.negated):
            for top, wanted in line.readings + line.elsewhere:
                yield next((step for step in reversed([*top, *wanted]) if step.strip("*")), "*")

    def may_hold(self, folder: str) -> bool:
        """Whether a folder lies on the way to what a line names. A name at any depth leads through none."""
        return any(
            len(found) in _depths([*top, *wanted][:count], found, line.same)
            for found in (segments(folded(each)) for each in filter(None, (folder, self._twin(folder))))
            for line in self._lines
            for top, wanted in line.readings + line.elsewhere
            if wanted[:1] != ["**"]
            for count in range(len(top) + len(wanted))
        )

    def may_list_below(self, folder: str, name: str) -> bool:
        """Whether it may list something in that folder, at any depth, whose name fits the glob `name`."""
        endings = [wanted[-1] for line in self._lines for _, wanted in line.readings if wanted[:1] == ["**"]]
        # A last part with no dot is taken to be a folder, which may hold any name.
        fits = any("." not in each or _may_be_both(each, folded(name)) for each in endings if name)
        return fits or self.lists(folder) or self.may_hold(folder)

    def is_touched(self, path: str, is_folder: bool, whole_tree: bool = False) -> bool:
        """Also for a folder whose every entry is listed, a glob, and with `whole_tree` a folder above a listed path."""
        if self.lists(path, is_folder) or (is_folder and self.lists(f"{path}/{_ANY_CHILD}", is_folder=False)):
            return True
        if not (whole_tree or is_glob(path)):
            return False
        return any(
            (whole_tree or named.count("/") == each.count("/"))
            and (reaches(each, named) or (whole_tree and is_within(named, each)))
            and self.lists(named)
            for each in map(folded, filter(None, (path, self._twin(path))))
            for named in self._named_paths()
        )

    def _named_paths(self) -> Iterator[str]:
        """Each line read as one path."""
        for line in self._lines:
            for top, wanted in () if line.negated else line.readings + line.elsewhere:
                yield "/".join(["", *top, *(part for part in wanted if part != "**")])


def _may_be_both(one: str, other: str) -> bool:
    """Whether some name could fit two globs, to judge by their fixed starts and ends."""
    if not (is_glob(one) and is_glob(other)):
        return matches_either_way(one, other) or matches_either_way(other, one)
    pieces = [each.replace("?", "*").replace("[", "*").replace("]", "*").split("*") for each in (one, other)]
    (short_start, start), (short_end, end) = (sorted((each[at] for each in pieces), key=len) for at in (0, -1))
    return start.startswith(short_start) and end.endswith(short_end)


def _depths(wanted: list[str], found: list[str], same: Callable[[str, str], bool]) -> set[int]:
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


def _starts(folder: str) -> list[list[str]]:
    """As it is spelt, and as its links lead."""
    return [segments(folded(each)) for each in dict.fromkeys((portable(folder), real(portable(folder))))]


def _git_segments(pattern: str) -> list[str]:
    parts = ["**" if len(part) > 1 and not part.strip("*") else part for part in segments(folded(pattern))]
    return [*parts[:-1], "*", "**"] if parts[-1:] == ["**"] else parts  # `a/**` is what is in `a`, not `a` itself


def _matches_as_git(pattern: str, name: str) -> bool:
    return matches(pattern, name, escapes=True)


def _trimmed(line: str) -> str:
    text = line.rstrip("\r\n").rstrip(" ")
    escaped = (len(text) - len(text.rstrip("\\"))) % 2
    return line[: len(text) + escaped]
