"""Follows a statement once for each way through it, and takes back a pass over a loop that was not the last."""

from __future__ import annotations

from crosshook.runtime.effects.shell.expand import Expander
from crosshook.runtime.effects.shell.scanner import MAX_DEPTH, TOO_DEEP, LimitError, Node
from crosshook.runtime.effects.shell.scope import Choices, Scope, State, either

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

MAX_WAYS = 256
TOO_MANY_WAYS = "its branches give one command too many forms"
STATEMENT_COST = 24  # in characters of the expansion budget


class Ways(Expander):
    def __init__(self, size: int) -> None:
        super().__init__(size)
        self.depth = 0
        self.occasion = object()  # of the statement in hand
        self.uncalled: dict[Node, None] = {}  # the functions that nothing has called yet
        self.calls: list[tuple[str, ...]] = []  # those that are under way
        self.added: list[list[Any]] = []  # the list that each thing found was added to, in order

    def script(self, text: str, scope: Scope, language: str = "sh") -> None:
        raise NotImplementedError

    def descend(self) -> None:
        self.depth += 1
        if self.depth > MAX_DEPTH:
            raise LimitError(TOO_DEEP)

    def note_problem(self, problem: str | None) -> None:
        self.walk.problem = self.walk.problem or problem

    def add(self, into: list[Any], item: object) -> None:
        into.append(item)
        self.added.append(into)

    def take_back(self, count: int) -> None:
        """All but the first `count` things that were added."""
        while len(self.added) > count:
            self.added.pop().pop()

    def each_way(self, scope: Scope, step: Callable[[], object]) -> None:
        start, descriptors, outer = scope.state, scope.descriptors, (scope.choices, self.occasion)
        scope.choices, self.occasion = Choices(), object()
        ends: tuple[State, State] | None = None
        for _ in range(MAX_WAYS):
            self.spend(STATEMENT_COST + (len(start.own) + len(start.world) + len(start.facts)) // 16)
            scope.state, scope.descriptors = start, descriptors
            step()
            ends = gathered(ends, scope)
            if not scope.choices.advance():
                break
        else:
            self.note_problem(TOO_MANY_WAYS)
        scope.choices, self.occasion = outer
        scope.state, scope.failed = ends or (start, None)


def gathered(ends: tuple[State, State] | None, scope: Scope) -> tuple[State, State]:
    """With those of one more branch, which `scope` has just come to the end of."""
    ok, failed = scope.ends()
    if ends is None:
        return ok, failed
    joined = either(ends[0], ok)
    return joined, joined if ends[0] is ends[1] and ok is failed else either(ends[1], failed)


def enter_after(joiner: str, scope: Scope) -> State | None:
    """Goes on as `&&`, `||` or `;` says. Returns the state in which the next command is skipped."""
    scope.status = {"&&": True, "||": False}.get(joiner)
    if scope.status is None:
        scope.settle()
        return None
    ok, failed = scope.ends()
    scope.state = ok if scope.status else failed
    return failed if scope.status else ok


def leave_after(joiner: str, skipped: State | None, scope: Scope) -> None:
    if skipped:
        ok, failed = scope.ends()
        scope.state, scope.failed = (ok, either(failed, skipped)) if joiner == "&&" else (either(skipped, ok), failed)
