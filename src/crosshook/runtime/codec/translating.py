"""Says one agent's call in another's protocol, for a script that was written for that other agent."""

from __future__ import annotations

import time

from crosshook.runtime.codec import composing
from crosshook.runtime.codec.call import Call
from crosshook.runtime.codec.events import event_of
from crosshook.runtime.codec.matchers import matcher_takes
from crosshook.runtime.codec.payload import copied
from crosshook.runtime.event import TOOL_EVENTS, Event
from crosshook.runtime.values import Edit, FileChange

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence
    from typing import Any

    from crosshook.runtime.codec.dialect import Dialect

# What agents call the tool that starts a subagent.
_DELEGATING = ("Agent", "Task", "agent", "task", "invoke_agent", "spawn_agent", "spawn_subagent", "delegate_task")
_NEW = ("source", "new")  # which is some agents' word for the usual start
_SAME_IN_ANY_DIALECT = ("event", "session_id", "tool_use_id", "prompt", "output", "stop_active")


class Translation:
    """`whole` is false where `call` stands for one file of a patch or of a command, so it cannot be rewritten."""

    __slots__ = ("call", "whole")

    def __init__(self, call: Call, whole: bool) -> None:
        self.call = call
        self.whole = whole


def translations(call: Call, spoken: Dialect, natives: Sequence[str], matcher: str | None) -> list[Translation]:
    """What a script hears of a call, if it listens to these of `spoken`'s events through that matcher.

    It hears the call itself if it can. Failing that, it hears of each file that the call writes.
    """
    listening = [native for native in natives if portable_event(spoken, native) == call.event_name]
    event = event_of(call)
    for candidates in (_as_it_is(call, spoken, listening), *_retold(event, spoken, listening)):
        heard = [each for each in candidates if matcher_takes(matcher, each.call)]
        if heard:
            return heard
    return []


def portable_event(spoken: Dialect, native: str) -> str:
    """The event at which a script for that native event runs, on any agent."""
    scripts = spoken.data.get("scripts", {})
    return scripts.get("runs_at", {}).get(native) or spoken.spec(_usual_spelling(spoken, native))["event"]


def _usual_spelling(spoken: Dialect, native: str) -> str:
    return spoken.data.get("scripts", {}).get("spellings", {}).get(native, native)


def _as_it_is(call: Call, spoken: Dialect, natives: list[str]) -> list[Translation]:
    """For the script's own agent."""
    same = [native for native in natives if spoken.spec(_usual_spelling(spoken, native)) == spoken.spec(call.native)]
    if call.dialect is not spoken or not same:
        return []
    payload = copied(call.payload)
    if "input" in call.known:  # another hook has rewritten it
        composing.put_field(payload, spoken, call.spec, "input", call.arguments())
    return [Translation(_with_copies(Call(spoken, payload, call.native), same[0]), True)]


def _retold(event: Event, spoken: Dialect, natives: list[str]) -> Iterator[list[Translation]]:
    if event.event not in TOOL_EVENTS or event.kind not in ("write", "edit", "read"):
        yield [Translation(told, True) for native in natives if (told := _told(event, event, spoken, native))]
    if event.event in TOOL_EVENTS:
        parts = [part for file in event.files for part in _file_calls(event, file)]
        whole = len(parts) == 1 and event.kind in ("write", "edit", "read") and event.command is None
        told_parts = (_told(part, event, spoken, native) for part in parts for native in natives)
        yield [Translation(told, whole) for told in told_parts if told]


def _file_calls(event: Event, file: FileChange) -> Iterator[Event]:
    same = {name: getattr(event, name) for name in (*_SAME_IN_ANY_DIALECT, "agent", "cwd")}
    if file.action == "read":
        yield from [Event(**same, kind="read", files=[file])] if event.kind == "read" else []
    elif file.action == "write":
        yield Event(**same, kind="write", content=file.content or "", files=[file])
    else:  # a deletion or a move is the nearest thing to an edit, and one file's edits are one
        edit = Edit("\n".join(each.old for each in file.edits), file.content or "")
        yield Event(**same, kind="edit", content=edit.new, files=[FileChange(file.path, "edit", None, None, [edit])])
    if file.new_path:
        yield Event(**same, kind="write", content=file.content or "", files=[FileChange(file.new_path, "write")])


def _told(part: Event, event: Event, spoken: Dialect, listened: str) -> Call | None:
    native = _usual_spelling(spoken, listened)
    spec, scripts = spoken.spec(native), spoken.data.get("scripts", {})
    tool = composing.tool_call(spoken, part) if event.event in TOOL_EVENTS else {}
    if tool is None:  # the protocol has no such tool, so it keeps its own name
        delegating = (name for name in spoken.data.get("harmless_tools", ()) if name in _DELEGATING)
        tool = {"tool": next(delegating, event.tool) if event.tool in _DELEGATING else event.tool, "input": event.input}
    elif tool and part is event and isinstance(event.input, dict) and event.kind != "mcp":
        tool["input"] = {**event.input, **tool["input"]}  # such as a search's pattern
    only_for = spec.get("kinds", ("write", "edit") if "file" in spec else [part.kind])
    if part.kind not in only_for or spec.get("tool", tool.get("tool")) != tool.get("tool"):
        return None
    payload = composing.payload_of(spoken, native, part, tool, cwd=event.workdir or event.cwd)
    if "transcript_path" in payload:  # no other agent's transcript is in this one's format
        payload["transcript_path"] = event.transcript_path if event.agent == spoken.agent else ""
    given = {key: event.raw.get(key) for key in scripts.get("usual", {}).get(native, ())}
    payload.update({key: value for key, value in given.items() if isinstance(value, str) and (key, value) != _NEW})
    return _with_copies(Call(spoken, payload, native, {"cwd": event.workdir or event.cwd}), listened)


def _with_copies(call: Call, listened: str) -> Call:
    """Where an agent has two forms of payload, a script may be written for either, so it gets both."""
    scripts, arguments = call.dialect.data.get("scripts", {}), call.arguments()
    values: dict[str, Any] = {
        "$tool": scripts.get("tool_aliases", {}).get(call.tool or "", [call.tool])[0],
        "$input": arguments,
        "$session": call.text("session_id"),
        "$output": event_of(call).output if call.event_name != "pre_tool" else None,
        "$milliseconds": int(time.time() * 1000),
        **{f"${key}": call.payload.get(key) or "" for key in ("initial_prompt", "transcript_path")},
    }
    for native, form in scripts.get("lower_case_form", {}).items() if listened[0].islower() else ():
        if native == "*" or call.dialect.spec(native) == call.dialect.spec(call.native):
            call.payload.update(composing.filled(form, values))
    if call.tool is None:
        return call
    copies = composing.filled(scripts.get("copies", {}), values)
    if scripts.get("spreads_input") and isinstance(arguments, dict):
        copies.update(arguments)
    call.payload.update({key: value for key, value in copies.items() if key not in call.payload})
    return call
