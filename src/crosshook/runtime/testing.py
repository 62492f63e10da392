"""Test a handler without an agent: build an event, then send it through every agent's dialect."""

from __future__ import annotations

import os
from collections.abc import Iterable
from typing import Any

from crosshook.runtime.answering import answer_call
from crosshook.runtime.codec import dialect as dialects
from crosshook.runtime.codec.call import Call
from crosshook.runtime.codec.composing import TYPED_PATH, payload_for
from crosshook.runtime.codec.events import event_of
from crosshook.runtime.decision import ALIASES, OUTCOMES, Decision, Handler
from crosshook.runtime.errors import unknown_name
from crosshook.runtime.event import PRE_TOOL, PROMPT_SUBMIT, STOP, Event
from crosshook.runtime.failure import Failure, consult
from crosshook.runtime.matching.spelling import absolute
from crosshook.runtime.values import Edit, FileChange

DEFAULT_AGENT = "claude_code"


def shell(command: str, **fields: Any) -> Event:
    """Like every builder, it also takes `agent`, `cwd`, `event` and any other field of an Event."""
    return _built(PRE_TOOL, fields, kind="shell", command=command)


def write(path: str, content: str, **fields: Any) -> Event:
    return _built(PRE_TOOL, fields, kind="write", content=content, files=[FileChange(path, "write", None, content)])


def edit(path: str, old: str, new: str, **fields: Any) -> Event:
    return _built(
        PRE_TOOL, fields, kind="edit", content=new, files=[FileChange(path, "edit", None, new, [Edit(old, new)])]
    )


def read(path: str, **fields: Any) -> Event:
    return _built(PRE_TOOL, fields, kind="read", files=[FileChange(path, "read")])


def fetch(url: str, **fields: Any) -> Event:
    return _built(PRE_TOOL, fields, kind="fetch", url=url)


def mcp(server: str, tool: str, arguments: dict[str, Any] | None = None, **fields: Any) -> Event:
    return _built(PRE_TOOL, fields, kind="mcp", mcp_server=server, mcp_tool=tool, input=arguments or {})


def prompt(text: str, **fields: Any) -> Event:
    return _built(PROMPT_SUBMIT, fields, prompt=text)


def stop(**fields: Any) -> Event:
    return _built(STOP, fields)


def outcomes(handler: Handler, event: Event, agents: Iterable[str] | None = None) -> dict[str, Decision]:
    """What each agent that can send such an event is told, after degrading. A handler's own exception is raised."""
    return {agent: answer_call(call, _asked(handler, call)).decision for agent, call in _calls(event, agents)}


def assert_outcome(handler: Handler, event: Event, expected: str, agents: Iterable[str] | None = None) -> None:
    """Fails, naming the agents, unless the handler itself answers `expected` in every dialect."""
    __tracebackhide__ = True
    wanted = ALIASES.get(expected, expected)
    if wanted not in OUTCOMES:
        raise ValueError(unknown_name("outcome", expected, OUTCOMES))
    answers = {agent: _asked(handler, call) for agent, call in _calls(event, agents)}
    wrong = [f"  {agent}: {decision!r}" for agent, decision in answers.items() if decision.outcome != wanted]
    if wrong or not answers:
        raise AssertionError(
            "\n".join([f"expected {wanted}, but got:", *wrong]) if wrong else "no agent sends this event"
        )


def _asked(handler: Handler, call: Call) -> Decision:
    __tracebackhide__ = True
    try:
        return consult(handler, event_of(call))
    except Failure as failure:
        own = failure.__cause__ or TypeError(f"the handler {failure}")
    raise own


def _calls(event: Event, agents: Iterable[str] | None) -> list[tuple[str, Call]]:
    spoken = ((agent, payload_for(event, agent)) for agent in (dialects.agent_ids() if agents is None else agents))
    return [(agent, _call(agent, *said, event.cwd)) for agent, said in spoken if said]


def _call(agent: str, native: str, payload: dict[str, Any], cwd: str | None) -> Call:
    return Call(dialects.load(agent), payload, native, {"cwd": cwd})


def _built(event: str, fields: dict[str, Any], **own: Any) -> Event:
    """The event as the codec reads it from that agent's own payload."""
    given = {"agent": DEFAULT_AGENT, "event": event, "session_id": "trial", **own, **fields}
    given["cwd"] = absolute(str(given.get("cwd") or "."), os.getcwd())
    typed = {TYPED_PATH: own["files"][0].path} if "files" in own else {}
    given["files"] = [change.resolved(given["cwd"]) for change in given.get("files", ())]
    portable = Event(**given)
    portable.__dict__.update(typed)
    said = payload_for(portable, portable.agent)
    if said is None:
        raise ValueError(f"{portable.agent} sends no such event")
    built = event_of(_call(portable.agent, *said, portable.cwd))
    built.__dict__.update({name: value for name, value in fields.items() if name != "cwd"} | typed)
    return built
