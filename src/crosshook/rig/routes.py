"""The ways, beside its plain tools, in which an agent's model can have a command run."""

import json
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from crosshook.rig.script import Reply, Request, ScriptedCall, Step


@dataclass(frozen=True)
class Route:
    """`name` is the tool's, with a colon and a word where it is one use of that tool.

    `start` is given a subagent's task, and `run` each command. On a `delegated` route the subagent runs them.
    """

    name: str
    run: Callable[[str], Step]
    start: Callable[[str], Sequence[Step]] = lambda task: ()
    delegated: bool = False
    model: str | None = None
    seconds: float = 20  # How long its commands may take to run.


def subagent(delegate: Callable[[str], ScriptedCall | None], shell: Callable[[str], ScriptedCall]) -> Route:
    def start(task: str) -> list[ScriptedCall]:
        call = delegate(task)
        return [call] if call else []

    return Route(start("")[0].name, shell, start, delegated=True)


def background(shell: Callable[[str], ScriptedCall], **arguments: object) -> Route:
    """The shell tool, with the arguments that make it return before its command has ended."""

    def run(command: str) -> ScriptedCall:
        call = shell(command)
        assert isinstance(call.args, dict)
        return replace(call, args={**call.args, **arguments})

    return Route(f"{shell('').name}:background", run)


def in_pieces(text: str) -> str:
    """An expression for the text, in Python or JavaScript. A hook that hears only of the code cannot read it there."""
    return " + ".join(json.dumps(text[start : start + 8]) for start in range(0, len(text), 8))


def with_handle(pattern: str, call: Callable[[str], ScriptedCall]) -> Step:
    """A call that needs the id which an earlier result gave to a process."""

    def step(request: Request) -> Reply:
        return call(["0", *re.findall(pattern, request.text)][-1])

    return step
