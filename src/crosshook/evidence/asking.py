"""Puts calls to the installed commands of a sandbox's copy, as `try` does. No agent sees them.

It runs as a process of its own in the sandbox, because the commands take their HOME from the environment.
"""

from __future__ import annotations

import dataclasses
import json
import sys
from collections.abc import Sequence
from typing import Any

from crosshook import Event, testing
from crosshook.config import Scope
from crosshook.rig import Sandbox
from crosshook.wiring.trial import Answer, try_event

# A builder of `crosshook.testing`, its arguments, and the agents in whose dialects to ask.
Question = tuple[str, Sequence[Any], Sequence[str]]


def ask(sandbox: Sandbox, questions: Sequence[Question]) -> list[list[Answer]]:
    printed = sandbox.run_module(__name__, stdin=json.dumps(questions)).stdout
    return [[Answer(**answer) for answer in answers] for answers in json.loads(printed)]


def event_of(kind: str, arguments: Sequence[Any]) -> Event:
    event: Event = getattr(testing, kind)(*arguments)
    return event


def main() -> None:
    scope = Scope.project(".")
    replies = [try_event(event_of(kind, arguments), agents, scope) for kind, arguments, agents in json.load(sys.stdin)]
    json.dump(replies, sys.stdout, default=dataclasses.asdict)


if __name__ == "__main__":
    main()
