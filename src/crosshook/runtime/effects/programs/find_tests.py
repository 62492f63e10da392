"""What `find` makes of one file. A test that we do not work out may go either way."""

from __future__ import annotations

import os
import posixpath

from crosshook.runtime.effects.programs.listings import ACTIONS, starts_and_tests
from crosshook.runtime.effects.shell.model import is_known
from crosshook.runtime.matching.globs import matches
from crosshook.runtime.matching.spelling import is_within, on_disk

TYPE_CHECKING = False
if TYPE_CHECKING:
    from crosshook.runtime.effects.shell.model import SimpleCommand

YES, MAYBE, NO = 2, 1, 0  # so that `and` is min, `or` is max, and `not` is 2 - x
_PRINTS = ("-print", "-print0", "-printf", "-ls", "-fprint", "-fprint0", "-fprintf")
_BY_TEXT = ("-name", "-iname", "-path", "-ipath", "-wholename")
_KINDS = {"f": os.path.isfile, "d": os.path.isdir, "l": os.path.islink}
_MAX_TESTS = 200


class FindTests:
    def __init__(self, command: SimpleCommand) -> None:
        starts, tests = starts_and_tests(command)
        self._starts = {command.path(start): start.rstrip("/") for start in starts}
        self._tests = tests if len(tests) <= _MAX_TESTS and "," not in tests else []
        self._follows_links = "-L" in command.args or "-follow" in tests
        limit = "".join(tests[tests.index("-maxdepth") + 1 :][:1]) if "-maxdepth" in tests else ""
        self._depth = int(limit) if limit in tuple("0123456789") else None

    def may_act_on(self, path: str) -> bool:
        passes = self._passes(path)
        return not passes or any(each.acts for each in passes if self._depth is None or each.depth <= self._depth)

    def prunes(self, folder: str) -> bool:
        passes = self._passes(folder)
        heeds_prune = {"-depth", "-d", "-delete", "-mindepth"}.isdisjoint(self._tests)
        return bool(passes) and all(
            (each.prunes and heeds_prune) or (self._depth is not None and each.depth >= self._depth) for each in passes
        )

    def _passes(self, path: str) -> list[_Pass]:
        tails = [
            (typed, path[len(start.rstrip("/")) :]) for start, typed in self._starts.items() if is_within(path, start)
        ]
        return [_Pass(self._tests, path, typed, tail, self._follows_links) for typed, tail in tails]


class _Pass:
    """One pass over the expression. Each step is told whether it is reached, and says whether it holds."""

    def __init__(self, tests: list[str], path: str, start: str, tail: str, follows_links: bool) -> None:
        self._left, self._path, self._printed = tests[::-1], on_disk(path), start + tail
        self._is_link = os.path.islink(self._path)
        self._follows_links = follows_links
        self.depth, self.acts, self.prunes = tail.count("/"), False, False
        holds = self._any(YES)
        if self._left or {*ACTIONS, *_PRINTS}.isdisjoint(tests):
            self.acts = bool(self._left) or holds != NO

    def _any(self, reached: int) -> int:
        holds = self._all(reached)
        while self._left[-1:] in (["-o"], ["-or"]):
            self._left.pop()
            holds = max(holds, self._all(min(reached, YES - holds)))
        return holds

    def _all(self, reached: int) -> int:
        holds = YES
        while self._left and self._left[-1] not in ("-o", "-or", ")"):
            holds = min(holds, self._one(min(reached, holds)))
        return holds

    def _one(self, reached: int) -> int:
        test = self._take()
        if test in ("!", "-not"):
            return YES - self._one(reached)
        if test == "(":
            holds = self._any(reached)
            self._take()
            return holds
        self.acts |= reached != NO and test in (*ACTIONS, *_PRINTS)
        self.prunes |= reached == YES and test == "-prune"
        if test in ("-maxdepth", "-mindepth"):
            self._take()
        if test in ("-prune", "-a", "-and", "-true", "-print", "-print0", "-maxdepth", "-mindepth", "-depth"):
            return YES
        return self._tested(test, self._take() if test in (*_BY_TEXT, "-type") else "")

    def _take(self) -> str:
        return self._left.pop() if self._left else ""

    def _tested(self, test: str, value: str) -> int:
        if test in _BY_TEXT and is_known(value + self._printed):
            text = posixpath.basename(self._printed) if test.endswith("name") and "whole" not in test else self._printed
            value, text = (value.lower(), text.lower()) if test.startswith("-i") else (value, text)
            return YES * matches(value, text, escapes=True)
        if test == "-type" and value in _KINDS and not self._follows_links:
            return YES * (value == "l" if self._is_link else _KINDS[value](self._path))
        if test == "-empty" and os.path.isfile(self._path):
            return YES * (not os.path.getsize(self._path))
        if test == "-empty" and any(files for _, _, files in os.walk(self._path)):
            return NO
        return MAYBE
