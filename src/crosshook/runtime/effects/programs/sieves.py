"""Which of the files that fit a listing's patterns it really hands on. One is left out only where that is sure."""

from __future__ import annotations

import os
import posixpath

from crosshook.runtime.effects.programs.find_tests import FindTests
from crosshook.runtime.effects.programs.listings import inputs_of, writers_of
from crosshook.runtime.effects.programs.readers import ListingSearch, listing_search
from crosshook.runtime.effects.shell.model import is_known
from crosshook.runtime.effects.shell.options import Options
from crosshook.runtime.matching.globs import matches
from crosshook.runtime.matching.spelling import on_disk

TYPE_CHECKING = False
if TYPE_CHECKING:
    from crosshook.runtime.effects.shell.model import SimpleCommand, Walk

_MAX_STAGES, _MAX_BYTES = 16, 1 << 20
_HEED_GITIGNORE, _ALWAYS_IGNORED = ("rg", "ag", "git", "fd", "fdfind"), (".git", "node_modules", ".venv")
_PLAIN = "_-/ =:,'\"@#%&;!~<>"  # in every kind of regular expression, beside letters and digits


class Sieve:
    """For the names that any of `listers` print."""

    def __init__(self, listers: list[SimpleCommand], walk: Walk, built: list[_Stage] | None = None) -> None:
        built = [] if built is None else built
        self._stages = (
            [_Stage(each, walk, built) for each in listers] if len(built) + len(listers) < _MAX_STAGES else []
        )

    def keeps(self, path: str) -> bool:
        return not self._stages or any(stage.keeps(path) for stage in self._stages)

    def skips(self, folder: str) -> bool:
        """Whether it keeps nothing below."""
        return bool(self._stages) and all(stage.skips(folder) for stage in self._stages)


class _Stage:
    def __init__(self, command: SimpleCommand, walk: Walk, built: list[_Stage]) -> None:
        built.append(self)
        self._command, self._search = command, listing_search(command)
        self._find = FindTests(command) if command.name == "find" else None
        self._options = Options(command.args, "-e --regexp --exclude-dir")
        has_own = self._search and any(path not in walk.origins for path in self._search.paths)
        writers = [] if has_own else [w for stream in inputs_of(command, walk) for w in writers_of(stream, walk)]
        self._earlier = Sieve(writers, walk, built)

    def keeps(self, path: str) -> bool:
        if self._find:
            return self._find.may_act_on(path)
        if not self._earlier.keeps(path):
            return False
        return _may_be_found(path, self._search) if self._search else self._may_pass(path)

    def skips(self, folder: str) -> bool:
        if self._find:
            return self._find.prunes(folder)
        name, options = posixpath.basename(folder), self._options
        is_unbounded = options.has("-u", "-H", "-I", "--hidden") or any("-no-" in flag for flag in options.flags)
        if self._command.name in _HEED_GITIGNORE and name in _ALWAYS_IGNORED and not is_unbounded:
            return True
        return any(matches(each, name) for each in options.values("--exclude-dir")) or self._earlier.skips(folder)

    def _may_pass(self, path: str) -> bool:
        """A `grep` among the names."""
        options, command = self._options, self._command
        texts = options.values("-e", "--regexp") or options.operands[:1]
        if command.name not in ("grep", "egrep", "rg") or not options.flags <= {"-v", "-e", "-E", "-F", "-i", "-z"}:
            return True
        if not options.has("-v"):
            return _may_match(texts, f"{path}\n./{posixpath.relpath(path, command.cwd)}")
        inside = path.removeprefix(command.cwd + "/") if path.startswith(command.cwd + "/") else ""
        return not any(text and _leading_text(text) == text and text in inside for text in texts)


def _may_be_found(path: str, search: ListingSearch) -> bool:
    wanted = search.options.values("--include")
    if os.path.isdir(on_disk(path)) or (wanted and not any(matches(each, posixpath.basename(path)) for each in wanted)):
        return False
    if not (search.texts and os.path.isfile(on_disk(path))):
        return True
    try:
        with open(on_disk(path), "rb") as file:
            text = file.read(_MAX_BYTES)
    except OSError:
        return True
    return len(text) == _MAX_BYTES or b"\0" in text or _may_match(search.texts, text.decode("utf-8", "replace"))


def _may_match(expressions: list[str], text: str) -> bool:
    """A match holds the plain text with which one of the alternatives starts."""
    starts = [_leading_text(each) for whole in expressions for each in whole.replace("\n", "|").split("|")]
    return not starts or not all(map(is_known, expressions)) or any(each.lower() in text.lower() for each in starts)


def _leading_text(expression: str) -> str:
    rest = expression.removeprefix("^").removeprefix("\\b")
    count = next((at for at, char in enumerate(rest) if not (char.isalnum() or char in _PLAIN)), len(rest))
    is_optional = rest[count:].removeprefix("\\")[:1] in ("*", "?", "{")
    return rest[: max(count - is_optional, 0)]
