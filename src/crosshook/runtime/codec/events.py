"""The codec's reading half: a call as an Event, whose fields are worked out when first read."""

from __future__ import annotations

from crosshook.runtime.codec import tools
from crosshook.runtime.codec.payload import copied
from crosshook.runtime.event import NOTIFICATION, POST_TOOL, STOP_EVENTS, TOOL_FAILURE, UNKNOWN, Event

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from crosshook.runtime.codec.call import Call

_MCP_FIELDS = ("mcp_server", "mcp_tool", "mcp_url", "mcp_command")


def event_of(call: Call) -> Event:
    return Event.lazy(call.dialect.agent, call.event_name, lambda name: _event_field(call, name))


def shared_event(call: Call) -> Event:
    """For our own code, which changes none of it, so that its fields and its effects are worked out once."""
    call.event = call.event or event_of(call)
    return call.event


def _changes(call: Call) -> tools.Changes:
    if call.changes is None:
        call.changes = tools.changes(call)
    return call.changes


def _event_field(call: Call, name: str) -> Any:
    if name == "raw":
        return copied(call.payload)
    if name == "changes":
        return call.known.get(name) and [change.resolved(None) for change in call.known[name]]
    if name == "native_event":
        return call.native
    if name in ("session_id", "tool_use_id", "cwd", "transcript_path"):
        return call.text(name)
    if name == "message":
        return call.text(name) if call.event_name == NOTIFICATION else None
    if name in ("status", "stop_active", "loop_count"):
        return _turn_field(call, name)
    if name in ("output", "prompt"):
        return _prose_field(call, name)
    if name == "files":
        return [change.resolved(None) for change in _changes(call)[0]]
    return _changes(call)[1] if name == "content" else _tool_field(call, name)


def _prose_field(call: Call, name: str) -> str | None:
    from crosshook.runtime.codec.results import as_text, unwrapped

    value = call.value(name)
    if name == "prompt":
        return as_text(value)
    if call.tool is None:
        return None
    if name in call.known:  # another hook has replaced it
        return str(value)
    data = call.dialect.data
    return as_text(unwrapped(value) if data.get("json_output") else value, data.get("output_keys", ()))


def _tool_field(call: Call, name: str) -> Any:
    if name == "urls":
        return tools.urls(call.tool_spec(), call.arguments()) if call.tool else []
    if call.tool is None or name == "tool":
        return call.tool
    if name == "input":
        return copied(call.arguments())
    if name == "exit_code":
        from crosshook.runtime.codec.exit_codes import exit_code

        has_ended = call.event_name in (POST_TOOL, TOOL_FAILURE) and call.tool_spec()["kind"] == "shell"
        return exit_code(call) if has_ended else None
    if name in _MCP_FIELDS:
        return tools.mcp_field(call, name)
    spec = call.tool_spec()
    if name == "kind":
        return spec["kind"]
    if name == "shell":
        return tools.shell(spec, call.arguments())
    if name == "workdir":
        return tools.workdir(call) if spec["kind"] == "shell" else None
    return tools.command(spec, call.arguments())


def _turn_field(call: Call, name: str) -> Any:
    if name == "status":
        return call.text(name) if call.event_name in (*STOP_EVENTS, "session_end", UNKNOWN) else None
    count = call.value("loop_count")
    count = count if isinstance(count, int) else None
    if name == "loop_count":
        return count
    return call.value("stop_active") is True or (count or 0) >= call.dialect.data.get("stop_active_after", 1)
