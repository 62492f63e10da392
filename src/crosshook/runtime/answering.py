"""One payload and one handler in, the reply out, with no launcher: in a test, spawned, or wired by hand."""

from __future__ import annotations

import io
import os
import sys

from crosshook.runtime import fastjson
from crosshook.runtime.codec import dialect, payload
from crosshook.runtime.codec.call import Call
from crosshook.runtime.codec.events import event_of
from crosshook.runtime.codec.payload import PayloadError, decode
from crosshook.runtime.codec.reply import Reply, encode
from crosshook.runtime.decision import Decision
from crosshook.runtime.engine.degrading import degraded
from crosshook.runtime.event import GATE_EVENTS, PRE_TOOL, PROTOCOL_VERSION, Event
from crosshook.runtime.failure import Failure, consult, traceback_of
from crosshook.runtime.launcher.pipes import read_payload

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Mapping
    from typing import IO, Any, TypeVar, Union

    from crosshook.runtime.decision import Handler

    Payload = Union[dict[str, Any], str, bytes]
    T = TypeVar("T")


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


def serve(handler: Handler, agent: str | None, stdin: IO[Any] | None, stdout: IO[Any] | None) -> int:
    agent = agent or os.environ.get("CROSSHOOK_AGENT") or None
    try:
        if agent:
            dialect.load(agent)
    except ValueError as error:
        return _send(refusal(str(error), None), stdout)
    try:
        data = _read(stdin)
    except payload.PayloadError as error:
        return _send(refusal(str(error), agent), stdout)
    if data.get("v") == PROTOCOL_VERSION and "agent" in data and "event" in data:
        return _answer_launcher(handler, Event.from_dict(data), stdout)
    return _send(_with_prints_on_stderr(lambda: answer(data, handler, agent, os.environ)), stdout)


def _read(stdin: IO[Any] | None) -> dict[str, Any]:
    if stdin is None and sys.stdin is sys.__stdin__:
        return read_payload(0)[0]
    stream = stdin or sys.stdin
    return payload.decode(getattr(stream, "buffer", stream).read())


def _answer_launcher(handler: Handler, event: Event, stdout: IO[Any] | None) -> int:
    try:
        decision = _with_prints_on_stderr(lambda: consult(handler, event))
        said, code = decision.to_dict(), 0
    except Failure as failure:
        _write(sys.stderr, traceback_of(failure))
        said, code = {"failure": str(failure)}, 1
    # On a line of its own and marked with "v", so that what the script printed earlier does not spoil it.
    _write(stdout or sys.stdout, f"\n{fastjson.dumps({'v': PROTOCOL_VERSION, **said})}\n")
    return code


def _with_prints_on_stderr(work: Callable[[], T]) -> T:
    stream = sys.stdout
    stream.flush()
    saved = os.dup(1)
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    try:
        return work()
    finally:
        stream.flush()
        sys.stdout = stream
        os.dup2(saved, 1)
        os.close(saved)


def _send(reply: Reply, stdout: IO[Any] | None) -> int:
    _write(stdout or sys.stdout, reply.stdout)
    _write(sys.stderr, reply.stderr)
    return reply.exit_code


def _write(stream: IO[Any], text: str) -> None:
    """As UTF-8 whatever the locale is."""
    stream.flush()
    binary = getattr(stream, "buffer", stream)
    binary.write(text if isinstance(binary, io.TextIOBase) else text.encode("utf-8", "replace"))
    binary.flush()
