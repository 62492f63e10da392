"""`run`, `parse`, `handle` and `degrade`: what handler authors call."""

from __future__ import annotations

import sys

from crosshook.runtime import decision as decisions
from crosshook.runtime import hints
from crosshook.runtime.codec.events import event_of
from crosshook.runtime.codec.reply import Reply
from crosshook.runtime.decision import Decision
from crosshook.runtime.engine.degrading import degraded
from crosshook.runtime.event import EVENTS, UNKNOWN, Event

# In a script that the launcher has forked, `run` hands the handler to this.
host: hints.Callable[[decisions.Handler], None] | None = None


def run(
    handler: decisions.Handler,
    agent: str | None = None,
    stdin: hints.IO[hints.Any] | None = None,
    stdout: hints.IO[hints.Any] | None = None,
    *,
    exit: bool = True,
) -> int:
    """Answers one call with `handler`, then exits; with `exit=False` it returns the exit code."""
    if host is not None and stdin in (None, sys.stdin, getattr(sys.stdin, "buffer", None)):
        host(handler)
        code = 0
    else:
        from crosshook.runtime.answering import serve

        code = serve(handler, agent, stdin, stdout)
    if exit:
        sys.exit(code)
    return code


def parse(payload: dict[str, hints.Any] | str | bytes, agent: str | None = None) -> Event:
    """Raises PayloadError if it is no JSON object, or no agent is named and none is recognised."""
    from crosshook.runtime.answering import call_of

    return event_of(call_of(payload, agent, {}))


def handle(payload: dict[str, hints.Any] | str | bytes, handler: decisions.Handler, agent: str | None = None) -> Reply:
    """The reply to one payload. A gate stays shut if the handler breaks or the payload cannot be read."""
    from crosshook.runtime.answering import answer

    return answer(payload, handler, agent, {})


def degrade(decision: Decision, event: Event, agent: str | None = None) -> Decision:
    """What `decision` becomes at this event, given what the agent can do. Raises ValueError for a mistyped event."""
    from crosshook.runtime.answering import call_behind

    if event.event not in (*EVENTS, UNKNOWN):
        from crosshook.runtime.errors import unknown_name

        raise ValueError(unknown_name("event", event.event, EVENTS))
    return degraded(decision, call_behind(event, agent or event.agent))
