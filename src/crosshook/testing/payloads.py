"""Says a portable Event in an agent's own dialect: the codec's reading half, run backwards."""

from __future__ import annotations

from typing import Any

from crosshook.runtime import dialect as dialects
from crosshook.runtime.dialect import Dialect
from crosshook.runtime.event import TOOL_EVENTS, Event
from crosshook.runtime.payload import copied


def payload_for(event: Event, agent: str) -> tuple[str, dict[str, Any]] | None:
    """The native event and the payload that `agent` would send. None if it has no such event or tool."""
    dialect = dialects.load(agent)
    tool = _tool_call(dialect, event) if event.event in TOOL_EVENTS else {}
    natives = [n for n in dialect.natives(event.event) if event.kind in dialect.events[n].get("kinds", [event.kind])]
    if tool is None or not natives:
        return None
    native = natives[-1] if event.kind == "mcp" else natives[0]
    spec = dialect.events[native]
    envelope = copied(dialect.data.get("envelope", {}))
    payload = {key: event.cwd if value == "$cwd" else value for key, value in envelope.items()}
    fields = {
        **tool,
        "native_event": native,
        "session_id": event.session_id,
        "cwd": event.cwd,
        "prompt": event.prompt,
        "output": event.output,
        "stop_active": event.stop_active if event.event.endswith("stop") else None,
        "loop_count": 3 * event.stop_active if event.event.endswith("stop") else None,
    }
    for field, value in fields.items():
        places = spec.get("fields", {}).get(field, dialect.fields.get(field))
        if places and value is not None:
            _put(payload, places[0], value)
    becomes = spec.get("becomes", {})
    if becomes.get("event") == event.event:
        _put(payload, becomes["if"], becomes.get("is", "error"))
    return native, payload


def _tool_call(dialect: Dialect, event: Event) -> dict[str, Any] | None:
    if event.kind == "mcp":
        return _mcp_call(dialect, event)
    if len(event.files) > 1 and event.kind != "shell":
        return None
    edits = event.files[0].edits if event.files else []
    values = {
        "command": event.command,
        "path": event.path,
        "content": event.content,
        "old": edits[0].old if edits else "",
        "new": event.content,
        "url": event.url,
    }
    fitting = [(name, spec) for name, spec in dialect.tools.items() if spec["kind"] == event.kind]
    fitting += [
        (name, spec) for name, spec in dialect.tools.items() if spec["kind"] == "edit" and event.kind == "write"
    ]
    fitting += [(name, spec) for name, spec in dialect.tools.items() if spec.get("also") == event.kind == "edit"]
    fitting = [(name, spec) for name, spec in fitting if "action" not in spec]
    if not fitting:
        return None
    name, spec = fitting[0]
    arguments: dict[str, Any] = {spec[role]: value for role, value in values.items() if role in spec}
    if "patch" in spec and "path" not in spec:
        arguments = {spec["patch"]: _patch(event, values["old"] or "")}
    elif "edits" in spec:
        arguments[spec["edits"]] = [{key: arguments.pop(key) for key in (spec["old"], spec["new"])}]
    return {"tool": name, "input": arguments, "tool_use_id": "call_1"}


def _mcp_call(dialect: Dialect, event: Event) -> dict[str, Any] | None:
    names = {"mcp_server": event.mcp_server, "mcp_tool": event.mcp_tool}
    naming = dialect.data.get("mcp")
    if naming:
        server = f"{event.mcp_server}{naming['separator']}" if "separator" in naming else ""
        return {"tool": f"{naming['prefix']}{server}{event.mcp_tool}", "input": event.input, **names}
    for name, spec in dialect.tools.items():
        if spec["kind"] == "mcp" and "arguments" in spec:
            arguments = {spec[role]: value for role, value in {**names, "arguments": event.input}.items()}
            return {"tool": name, "input": arguments}
        if spec["kind"] == "mcp":
            return {"tool": name, "input": event.input, **names}
    return None


def _patch(event: Event, old: str) -> str:
    header = f"*** Add File: {event.path}" if event.kind == "write" else f"*** Update File: {event.path}\n@@"
    lines = [f"-{line}" for line in old.splitlines()] + [f"+{line}" for line in (event.content or "").splitlines()]
    return "\n".join(["*** Begin Patch", header, *lines, "*** End Patch\n"])


def _put(payload: dict[str, Any], path: str, value: Any) -> None:
    *steps, last = path.split(".")
    if last.isdigit():
        last, value = steps.pop(), [value]
    for step in steps:
        if not isinstance(payload.get(step), dict):
            payload[step] = {"text": payload[step]} if step in payload else {}
        payload = payload[step]
    payload[last] = value
