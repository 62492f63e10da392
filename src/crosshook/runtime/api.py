"""`run`, `parse`, `handle` and `degrade`: what handler authors call."""

from __future__ import annotations

import os
import sys

from crosshook.runtime import dialect
from crosshook.runtime.call import Call
from crosshook.runtime.decision import Decision
from crosshook.runtime.degrading import degraded
from crosshook.runtime.event import GATE_EVENTS, PRE_TOOL
from crosshook.runtime.failure import Failure, consult
from crosshook.runtime.payload import PayloadError, decode
from crosshook.runtime.reply import Reply, encode

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Mapping
    from typing import IO, Any, Union

    from crosshook.runtime.decision import Handler
    from crosshook.runtime.event import Event

    Payload = Union[dict[str, Any], str, bytes]

# While the launcher runs a script in its own process, `run` hands the handler to this.
host: Callable[[Handler], None] | None = None


def run(
    handler: Handler,
    agent: str | None = None,
    stdin: IO[Any] | None = None,
    stdout: IO[Any] | None = None,
    *,
    exit: bool = True,
) -> int:
    """Answers one call with `handler`, then exits; with `exit=False` it returns the exit code."""
    if host is not None and stdin in (None, sys.stdin):
        host(handler)
        code = 0
    else:
        from crosshook.runtime.standalone import serve

        code = serve(handler, agent, stdin, stdout)
    if exit:
        sys.exit(code)
    return code


def parse(payload: Payload, agent: str | None = None) -> Event:
    """Raises PayloadError if it is no JSON object, or no agent is named and none is recognised."""
    return call_of(payload, agent, {}).event()


def handle(payload: Payload, handler: Handler, agent: str | None = None) -> Reply:
    """The reply to one payload. A gate stays shut if the handler breaks or the payload cannot be read."""
    return answer(payload, handler, agent, {})


def degrade(decision: Decision, event: Event, agent: str | None = None) -> Decision:
    """What `decision` becomes at this event, given what the agent can do."""
    return degraded(decision, call_behind(event, agent or event.agent))


def call_behind(event: Event, agent: str) -> Call:
    """The call that an Event came from. For one built by hand, or for another agent, a call like it."""
    spoken = dialect.load(agent)
    if agent == event.agent and event.native_event:
        return Call(spoken, event.raw, event.native_event, {"input": event.input})
    native = next(iter(spoken.natives(event.event)), None)
    kind = event.kind or ("write" if event.content is not None else "shell")
    tool, spec = next(((name, spec) for name, spec in spoken.tools.items() if spec["kind"] == kind), (event.tool, {}))
    given = {spec[role]: getattr(event, role) or "" for role in ("command", "path", "content") if role in spec}
    arguments = event.input if agent == event.agent else None
    return Call(spoken, {}, native, {"tool": tool, "input": arguments or given, "cwd": event.cwd})


def call_of(payload: Payload, agent: str | None, environment: Mapping[str, str]) -> Call:
    spoken = dialect.load(agent) if agent else None
    data = decode(payload)
    spoken = spoken or dialect.recognise(data, environment)
    if spoken is None:
        raise PayloadError("it is in no known agent's dialect; name the agent")
    return Call(spoken, data, None, {"anchor": os.getcwd()})


def answer(payload: Payload, handler: Handler, agent: str | None, environment: Mapping[str, str]) -> Reply:
    try:
        call = call_of(payload, agent, environment)
    except PayloadError as error:
        return refusal(str(error), agent)
    fault = call.fault()
    if fault:
        return refusal(fault, call.dialect.agent)
    try:
        decision = consult(handler, call.event())
    except Failure as failure:
        if call.event_name not in GATE_EVENTS:
            return encode(Decision.allow(), call, f"crosshook: the handler {failure}.")
        decision = Decision.deny(f"crosshook: the handler {failure}, so this is blocked until a person mends it.")
    return answer_call(call, decision)


def answer_call(call: Call, decision: Decision) -> Reply:
    return encode(degraded(decision, call), call)


def refusal(why: str, agent: str | None) -> Reply:
    """With no payload the event is unknown too, so this answers as if it were a gate."""
    decision = Decision.deny(f"crosshook: the agent's payload cannot be read ({why}), so this is blocked.")
    spoken = dialect.load(agent) if agent else None
    if spoken and spoken.natives(PRE_TOOL):
        return encode(decision, Call(spoken, {}, spoken.natives(PRE_TOOL)[0]))
    return Reply("", decision.reason or "", 2, decision)
