"""PowerShell's branches and loops. The parser gives each clause, such as `else`, as a statement of its own."""

from __future__ import annotations

from crosshook.runtime.effects.shell.loops import repeat, take_turn
from crosshook.runtime.effects.shell.model import is_known
from crosshook.runtime.effects.shell.scope import Landing, Scope, either

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator

    from crosshook.runtime.effects.shell.walker import Walker
    from crosshook.runtime.effects.windows.syntax import Tree

_FOLLOWERS = {"if": ("elseif", "else"), "try": ("catch", "finally"), "do": ("while", "until")}


def with_their_clauses(statements: list[Tree]) -> Iterator[list[Tree]]:
    group: list[Tree] = []
    for each in statements:
        is_open = group and group[0][0] == each[0] == "control" and (group[0][2] != "do" or len(group) == 1)
        if group and not (is_open and each[2] in _FOLLOWERS.get(group[0][2], ())):
            yield group
            group = []
        group.append(each)
    if group:
        yield group


class Branches:
    """`enter` runs a block, or works out a condition. `errors` gathers the states in which a `try` may be left."""

    def __init__(self, walker: Walker, scope: Scope, enter: Callable[[Tree], None], errors: list[Landing]) -> None:
        self._walker, self._scope, self._enter, self._errors = walker, scope, enter, errors

    def follow(self, clauses: list[Tree]) -> None:
        values, keyword = clauses[0][1:]
        if keyword == "if":
            self._if(clauses)
        elif keyword == "try":
            self._try(clauses)
        elif keyword in ("while", "for", "do", "foreach", "switch", "trap", "process"):
            self._loop([value for clause in clauses for value in clause[1]], optional_blocks=keyword == "switch")
        else:
            self._all(values)

    def _all(self, values: list[Tree]) -> None:
        for value in values:
            self._enter(value)
            self._scope.settle()

    def _if(self, clauses: list[Tree]) -> None:
        scope, done = self._scope, Landing()
        for _, values, keyword in clauses:
            count = len(self._walker.walk.commands)
            self._all(values[:-1])
            otherwise, tests = scope.state, self._walker.walk.commands[count:]
            is_one_test = [each.name for each in tests] == ["Test-Path", "test"] and values[0][0] == "run"
            if is_one_test and values[0][2].lower().lstrip("( ").startswith("test-path"):
                scope.note(tests[1].path(tests[1].argv[-1]))
            self._all(values[-1:])
            done.take(scope.state)
            scope.state = otherwise.ended() if keyword == "else" else otherwise
        scope.state = either(done.ok or scope.state, scope.state)

    def _try(self, clauses: list[Tree]) -> None:
        scope, errors = self._scope, Landing()
        errors.take(scope.state)
        self._errors.append(errors)
        self._all(clauses[0][1])
        self._errors.pop()
        for _, values, keyword in clauses[1:]:
            done, scope.state = scope.state, errors.besides(scope.state)
            self._all(values)
            errors.take(scope.state)
            scope.state = either(done, scope.state) if keyword == "catch" else scope.state

    def _loop(self, values: list[Tree], *, optional_blocks: bool) -> None:
        scope, left = self._scope, Landing()

        def turn() -> None:
            for value in values:
                before = scope.state
                left.take(before)
                take_turn(scope, left, lambda value=value: self._enter(value))  # type: ignore[misc]
                scope.state = either(scope.state, before if optional_blocks else None)

        if optional_blocks:  # a switch takes each arm that matches, once
            turn()
        else:
            repeat(scope, self._walker, left, turn)
        scope.state = left.besides(scope.state)

    def for_each(self, name: str, items: list[str], body: Callable[[], None], *, is_loop: bool) -> None:
        """A block that is given to a cmdlet is no loop to `break` out of."""
        scope, left = self._scope, Landing()
        for item in items:

            def turn(item: str = item) -> None:
                scope.set(name, [item])
                take_turn(scope, left, body) if is_loop else body()
                scope.settle()

            if is_known(item):
                turn()
            else:
                scope.state = either(repeat(scope, self._walker, left, turn), scope.state)
        scope.state = left.besides(scope.state)
