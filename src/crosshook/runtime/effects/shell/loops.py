"""A loop whose number of turns only running would tell, in any language."""

from __future__ import annotations

from crosshook.runtime.effects.shell.flows import BLURRED
from crosshook.runtime.effects.shell.model import is_known, placeholder, shown
from crosshook.runtime.effects.shell.scope import FUNCTION, NOT_SET, REMOVED, Landing, Scope, State, distinct, either

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from crosshook.runtime.effects.shell.ways import Ways

_TURNS_FOLLOWED, _MANY_VALUES = 4, 6  # what goes on changing past either may be anything from then on


def take_turn(scope: Scope, left: Landing, body: Callable[[], None]) -> None:
    """`left` is where `break` comes down."""
    loops, again = scope.loops, Landing()
    scope.loops = (*loops, (left, again))
    body()
    scope.loops, scope.state = loops, again.besides(scope.settle())


def repeat(scope: Scope, ways: Ways, left: Landing, turn: Callable[[], None]) -> State:
    """Follows a turn from all that any turn may start with, which it returns. Only the last pass is kept."""
    head, turns, count, given_up = scope.settle(), 0, len(ways.added), set[str]()
    while True:
        scope.state, earlier = head, (left.ok, left.failed)
        turn()
        wider, grown = _widened(head, scope)
        if wider is None or (grown and given_up.issuperset(grown)):
            return head
        if "@" not in grown:  # the arguments run out by themselves
            turns += 1
            new = [n for n in grown if turns >= _TURNS_FOLLOWED or (turns > 1 and len(wider.own[n]) > _MANY_VALUES)]
            unknown = {name: distinct((*wider.own[name], (placeholder(_shown_name(name)),))) for name in new}
            wider = wider.but(own={**wider.own, **unknown})
            given_up.update(new)
        ways.take_back(count)
        head, (left.ok, left.failed) = wider, earlier


def _widened(head: State, scope: Scope) -> tuple[State | None, list[str]]:
    """With what the turn has added, if anything; and the variables that it has added to."""
    both = either(head, scope.state)
    grown = [name for name, values in both.own.items() if _has_more(values, head.own.get(name, NOT_SET))]
    streams = [stream.path or stream for stream in scope.descriptors.values()]
    written = [
        key
        for key, held in both.world.items()
        if key != REMOVED and (key in streams or (isinstance(key, str) and is_known(key)))
        if BLURRED not in head.world.get(key, ()) and held != head.world.get(key)
    ]
    removes = _has_more(both.world.get(REMOVED, ()), head.world.get(REMOVED, ()))
    if not (grown or written or removes or both.facts != head.facts):
        return None, []
    wider = both.but(world={**both.world, **dict.fromkeys(written, (BLURRED,))})
    return wider, [name for name in grown if not name.startswith(FUNCTION)]


def _has_more(values: tuple[Any, ...], before: tuple[Any, ...]) -> bool:
    """Each pass makes new placeholders for the same things, so they are compared as they are written."""
    return values is not before and not set(map(_as_written, values)) <= set(map(_as_written, before))


def _as_written(value: Any) -> object:
    return tuple(shown(each) for each in value) if isinstance(value, tuple) else type(value)


def _shown_name(name: str) -> str:
    return "$PWD" if name.startswith(" ") else "$" + name.lstrip("$")
