"""One payload and one handler in, the agent's reply out, with no launcher."""

from __future__ import annotations

import os

from crosshook.runtime.codec import dialect
from crosshook.runtime.codec.call import Call
from crosshook.runtime.codec.events import event_of
from crosshook.runtime.codec.payload import PayloadError, decode
from crosshook.runtime.codec.reply import Reply, encode
from crosshook.runtime.decision import Decision
from crosshook.runtime.engine.degrading import degraded
from crosshook.runtime.event import GATE_EVENTS, PRE_TOOL
from crosshook.runtime.failure import Failure, consult

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import Any, Union

    from crosshook.runtime.decision import Handler
    from crosshook.runtime.event import Event

    Payload = Union[dict[str, Any], str, bytes]


def call_behind(event: Event, agent: str) -> Call:
    """The call that an Event came from. For one built by hand, or for another agent, a call like it."""
    spoken = dialect.load(agent)
    if agent == event.agent and event.native_event:
        return Call(spoken, event.raw, event.native_event, {"input": event.input})
    native = next(iter(spoken.natives(event.event)), None)
    kind = event.kind or ("write" if event.content is not None else "shell")
    tool = next((name for name, spec in spoken.tools.items() if spec["kind"] == kind), event.tool)
    spec = spoken.tools.get(tool or "", {})
    given = {spec.get(role): getattr(event, role) or "" for role in ("command", "path", "content") if role in spec}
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
        decision = consult(handler, event_of(call))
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
