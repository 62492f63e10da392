"""The text in a pipe or a file on one way through the line. A Stream itself holds all that any way puts in it."""

from __future__ import annotations

from crosshook.runtime.effects.shell.model import Stream, Walk, resolve
from crosshook.runtime.effects.shell.scope import NOT_SET, TOO_MANY, Scope, distinct

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

BLURRED = (TOO_MANY,)  # in place of a text and whether it is exact: any part of what was ever written there
_LONGEST = 1 << 18


def put(scope: Scope, key: object, values: tuple[Any, ...]) -> None:
    scope.state = scope.state.but(world={**scope.state.world, key: values})


def pick(scope: Scope, key: object) -> Any:
    values = scope.state.world.get(key, NOT_SET)
    if len(values) > 1:
        values = (scope.choices.among(values),)
        put(scope, key, values)
    return values[0]


def forget(scope: Scope, key: object) -> None:
    if key in scope.state.world:
        scope.state = scope.state.but(world={each: held for each, held in scope.state.world.items() if each is not key})


def empty(scope: Scope, path: str) -> None:
    put(scope, path, ((None, True),))


def pour(scope: Scope, stream: Stream, text: str | None, exact: bool) -> int:
    """Returns how much text that took."""
    key, poured = stream.path or stream, []
    for held in scope.state.world.get(key, NOT_SET):
        before, was_exact = (None, not stream.path) if held in (None, BLURRED) else held
        joined = text if before is None else before + (text or "")
        is_too_much = held == BLURRED or (before is not None and len(joined or "") > _LONGEST)
        poured.append(BLURRED if is_too_much else (joined, was_exact and exact))
    put(scope, key, distinct(poured))
    return sum(len(each[0] or "") for each in poured)


def drawn(scope: Scope, stream: Stream) -> Stream:
    """What reading a pipe gives. A heredoc, or a file that was opened for reading, has but one text."""
    if stream.path or not stream.writers:
        return stream
    held = pick(scope, stream) or (None, True)
    return Stream(stream.text, exact=False) if held == BLURRED else Stream(held[0], exact=held[1])


def content(scope: Scope, walk: Walk, arg: str, cwd: str) -> Stream | None:
    """As `Walk.source`, for this way and this moment."""
    if arg in walk.origins:
        return drawn(scope, walk.origins[arg]) if walk.origins[arg].mode == "<" else None
    held = pick(scope, resolve(arg, cwd, scope.windows)) if scope.state.world else None
    if held == BLURRED:
        every = walk.source(arg, cwd)
        return Stream(every.text if every else None, exact=False)
    return Stream(held[0], exact=held[1]) if held else None
