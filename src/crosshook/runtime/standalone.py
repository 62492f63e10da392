"""`run` in a process of its own: spawned by the launcher, or wired into an agent by hand."""

from __future__ import annotations

import io
import os
import sys

from crosshook.runtime import answering, fastjson
from crosshook.runtime.codec import dialect, payload
from crosshook.runtime.event import PROTOCOL_VERSION, Event
from crosshook.runtime.failure import Failure, consult, traceback_of
from crosshook.runtime.launcher.pipes import read_payload

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import IO, Any, TypeVar

    from crosshook.runtime.codec.reply import Reply
    from crosshook.runtime.decision import Handler

    T = TypeVar("T")


def serve(handler: Handler, agent: str | None, stdin: IO[Any] | None, stdout: IO[Any] | None) -> int:
    agent = agent or os.environ.get("CROSSHOOK_AGENT") or None
    try:
        if agent:
            dialect.load(agent)
    except ValueError as error:
        return _send(answering.refusal(str(error), None), stdout)
    try:
        data = _read(stdin)
    except payload.PayloadError as error:
        return _send(answering.refusal(str(error), agent), stdout)
    if data.get("v") == PROTOCOL_VERSION and "agent" in data and "event" in data:
        return _answer_launcher(handler, Event.from_dict(data), stdout)
    return _send(_with_prints_on_stderr(lambda: answering.answer(data, handler, agent, os.environ)), stdout)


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
