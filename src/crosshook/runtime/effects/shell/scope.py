"""All that a shell may have come to at one point of a line, and the ways through one statement from there.

A branch leaves each variable, and the folder, with every value that it may have. A statement is then followed once for
each mix of the values that it really reads. Only what is read multiplies, so many branches cost little.
"""

from __future__ import annotations

from crosshook.runtime.effects.shell.model import SimpleCommand, Stream, placeholder

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence
    from typing import Any, TypeVar

    Option = TypeVar("Option")
    Slots = dict[Any, tuple[Any, ...]]  # each value that a name may have; None is what the line has not set

# Beside the variables, under names that none can have.
FOLDER = " folder"  # the working folder, the one before it, and those that `pushd` has put by
ERREXIT, FUNCTION = " errexit", " function "
KEYS = " keys"  # after an array's name
REMOVED = " removed"  # in the world: the folders that the line may have taken away
MAX_VALUES, _KEPT_VALUES = 64, 8
TOO_MANY = placeholder("<one of too many values>", serial=-2)
NOT_SET = (None,)


class State:
    """Never changed once made. `own` is the shell's, and `world` the text in pipes and files, which subshells share.

    `facts` hold however the line came here: a path is a folder, and a pair says something of a name.
    It is `dead` where nothing should come, as after `exit`. Such code is judged all the same, but leaves no trace.
    """

    __slots__ = ("dead", "facts", "own", "world")

    def __init__(self, own: Slots, world: Slots, facts: frozenset[Any] = frozenset(), dead: bool = False) -> None:
        self.own, self.world, self.facts, self.dead = own, world, facts, dead

    def but(self, own: Slots | None = None, world: Slots | None = None, facts: frozenset[Any] | None = None) -> State:
        return State(
            self.own if own is None else own,
            self.world if world is None else world,
            self.facts if facts is None else facts,
            self.dead,
        )

    def ended(self) -> State:
        return State(self.own, self.world, self.facts, dead=True)

    def knowing(self, *facts: object) -> State:
        return self.but(facts=self.facts.union(facts))


def either(one: State, other: State | None) -> State:
    if other is None or other is one or (other.dead and not one.dead):
        return one
    if one.dead and not other.dead:
        return other
    return State(_joined(one.own, other.own), _joined(one.world, other.world), one.facts & other.facts, one.dead)


def _joined(one: Slots, other: Slots) -> Slots:
    if one is other:
        return one
    both = {**one, **other}
    for key in [key for key in both if one.get(key) is not other.get(key)]:
        both[key] = distinct(one.get(key, NOT_SET) + other.get(key, NOT_SET))
    return both


def distinct(values: Iterable[Any]) -> tuple[Any, ...]:
    found = tuple(dict.fromkeys(values))
    return found if len(found) <= MAX_VALUES else (*found[:_KEPT_VALUES], (TOO_MANY,))


class Landing:
    """Where jumps come down: `exit` in a shell, `return` in a function, `break` or `continue` in a loop."""

    __slots__ = ("failed", "names", "ok", "traps")

    def __init__(self) -> None:
        self.ok: State | None = None
        self.failed: State | None = None
        self.names: dict[str, tuple[Any, ...]] = {}  # a function's local variables, with the caller's values
        self.traps: dict[str, SimpleCommand] = {}  # a shell's, by their scripts

    def take(self, state: State, succeeds: bool | None = True) -> None:
        if succeeds is not False:
            self.ok = either(self.ok or state, state)
        if succeeds is not True:
            self.failed = either(self.failed or state, state)

    def besides(self, state: State) -> State:
        return either(either(state, self.ok), self.failed)


class Choices:
    """One way through a statement. Each next way repeats it up to its last choice that has an option left."""

    __slots__ = ("_at", "_taken", "guesses")

    def __init__(self) -> None:
        self._taken: list[list[int]] = []
        self._at = 0
        self.guesses: list[bool] = []  # whether each variable of the environment that it asked about is set

    def among(self, options: Sequence[Option]) -> Option:
        if len(options) == 1:
            return options[0]
        if self._at == len(self._taken):
            self._taken.append([0, len(options)])
        self._at += 1
        return options[min(self._taken[self._at - 1][0], len(options) - 1)]

    def advance(self) -> bool:
        del self._taken[self._at :]
        while self._taken and self._taken[-1][0] + 1 == self._taken[-1][1]:
            self._taken.pop()
        if self._taken:
            self._taken[-1][0] += 1
        self._at, self.guesses = 0, []
        return bool(self._taken)


class Scope:
    """A place in the line. After a command, `state` is that of its success, and `failed` that of its failure.

    `given` are the variables that the shell starts with. `tested` says that a failure here does not end the shell, and
    `status` whether the last command succeeded, where that is known.
    """

    __slots__ = (
        "call", "choices", "descriptors", "failed", "given", "loops", "parent", "remote", "shell", "state", "status",
        "tested", "windows",
    )  # fmt: skip

    def __init__(self, state: State, descriptors: dict[str, Stream], given: dict[str, str]) -> None:
        self.state, self.descriptors, self.given = state, descriptors, given
        self.failed: State | None = None
        self.status: bool | None = None
        self.choices = Choices()
        self.shell = Landing()
        self.call: Landing | None = None
        self.loops: tuple[tuple[Landing, Landing], ...] = ()  # for `break` and `continue`, the innermost last
        self.parent: SimpleCommand | None = None
        self.remote = self.windows = self.tested = False

    def subshell(self, stdin: Stream | None = None, stdout: Stream | None = None) -> Scope:
        streams = {**self.descriptors, "0": stdin or self.descriptors["0"], "1": stdout or self.descriptors["1"]}
        inner = Scope(self.state, streams, self.given)
        inner.choices, inner.parent, inner.tested = self.choices, self.parent, self.tested
        inner.remote, inner.windows = self.remote, self.windows
        return inner

    def rejoin(self, inner: Scope) -> None:
        """Keeps what a subshell did to files and pipes."""
        last = inner.shell.besides(inner.settle())
        if last is not self.state:
            lasting = frozenset(fact for fact in last.facts if isinstance(fact, str) or fact in self.state.facts)
            self.state = self.state.but(world=last.world, facts=lasting)

    def ends(self) -> tuple[State, State]:
        failed, self.failed = self.failed or self.state, None
        return self.state, failed

    def settle(self) -> State:
        """Goes on whether the last command succeeded or not."""
        self.state = either(*self.ends())
        return self.state

    def surely_succeeds(self) -> None:
        self.failed = self.state.ended()

    def jump(self, landing: Landing, succeeds: bool | None = True) -> None:
        landing.take(self.state, succeeds)
        self.state = self.state.ended()

    @property
    def cwd(self) -> str:
        values = self.state.own[FOLDER]
        if len(values) > 1:
            here = self.choices.among(list(dict.fromkeys(value[0] for value in values)))
            self.put(FOLDER, tuple(value for value in values if value[0] == here))
        return str(self.state.own[FOLDER][0][0])

    def pick(self, name: str) -> Any:
        """One of its values, which it then keeps on this way."""
        values = self.state.own.get(name, NOT_SET)
        if len(values) > 1:
            values = (self.choices.among(values),)
            self.put(name, values)
        return values[0]

    def put(self, name: str, values: tuple[Any, ...]) -> None:
        self.state = self.state.but(own={**self.state.own, name: values})

    def get(self, name: str) -> list[str] | None:
        """A variable's elements: none if it was unset, and None if only the environment would tell."""
        value = self.pick(name)
        return list(value) if value is not None else [self.given[name]] if name in self.given else None

    def set(self, name: str, elements: Iterable[str]) -> None:
        self.put(name, (tuple(elements),))

    def note(self, *facts: object) -> None:
        self.state = self.state.knowing(*facts)

    def doubt(self, *facts: object) -> None:
        self.state = self.state.but(facts=self.state.facts.difference(facts))

    def knows(self, fact: object) -> bool:
        return fact in self.state.facts
