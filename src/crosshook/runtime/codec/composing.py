"""Says a portable Event in an agent's own dialect: the codec's reading half, run backwards."""

from __future__ import annotations

from crosshook.runtime import hints
from crosshook.runtime.codec import dialect as dialects
from crosshook.runtime.codec.tidying import tidied
from crosshook.runtime.event import STOP_EVENTS, TOOL_EVENTS, Event

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from crosshook.runtime.codec.dialect import Dialect
    from crosshook.runtime.codec.specs import EventSpec

TYPED_PATH = "_typed_path"  # on a made-up Event: its path as it was given


def payload_for(event: Event, agent: str) -> tuple[str, dict[str, hints.Any]] | None:
    """The native event and the payload that `agent` would send. None if it has no such event or tool."""
    dialect = dialects.load(agent)
    tool = tool_call(dialect, event) if event.event in TOOL_EVENTS else {}
    natives = [n for n in dialect.natives(event.event) if event.kind in dialect.events[n].get("kinds", [event.kind])]
    if tool is None or not natives:
        return None
    native = natives[-1] if event.kind == "mcp" else natives[0]
    return native, payload_of(dialect, native, event, tool, cwd=event.cwd)


def payload_of(dialect: Dialect, native: str, event: Event, tool: dict[str, Any], *, cwd: str | None) -> dict[str, Any]:
    """`tool` is from `tool_call`, or empty."""
    spec = dialect.spec(native)
    payload: dict[str, Any] = filled(dialect.data.get("envelope", {}), {"$cwd": cwd, "$session": event.session_id})
    payload.update(dialect.data.get("scripts", {}).get("usual", {}).get(native, {}))
    stopping = event.event in STOP_EVENTS
    fields = {
        **tool,
        "native_event": native,
        "session_id": event.session_id,
        "cwd": cwd,
        "prompt": event.prompt,
        "output": _output(dialect, event),
        "stop_active": event.stop_active if stopping else None,
        "loop_count": dialect.data.get("stop_active_after", 1) * event.stop_active if stopping else None,
    }
    unsent = [*dialect.data.get("unsent", ()), *spec.get("unsent", ())]
    unsent += dialect.data.get("sent_with_shell", ()) if event.kind != "shell" else ()
    for field, value in fields.items():
        if value is not None and field not in unsent:
            put_field(payload, dialect, spec, field, value)
    if "file" in spec and event.files:
        edits: list[dict[str, Any]] = [
            {"old_string": edit.old, "new_string": edit.new} for edit in event.files[0].edits
        ]
        payload.update(file_path=event.path, edits=edits or [{"old_string": "", "new_string": event.content or ""}])
    becomes = spec.get("becomes", {})
    if becomes.get("event") == event.event:
        _put(payload, becomes["if"], becomes.get("is", "error"))
    return payload


def put_field(payload: dict[str, Any], dialect: Dialect, spec: EventSpec, field: str, value: Any) -> None:
    places = spec.get("fields", {}).get(field, dialect.fields.get(field))
    if places == ["."] and isinstance(value, dict):
        payload.update(value)
    elif places and not (field == "tool" and "tool" in spec) and not (field in ("tool", "input") and "file" in spec):
        _put(payload, places[0], value)


def filled(form: Any, values: dict[str, Any]) -> Any:
    """A copy with each `$name` replaced."""
    if isinstance(form, dict):
        return {key: filled(part, values) for key, part in form.items()}
    if isinstance(form, list):
        return [filled(part, values) for part in form]
    return values.get(form, form) if isinstance(form, str) else form


def _output(dialect: Dialect, event: Event) -> Any:
    shapes = dialect.data.get("output_shapes", {}) if event.event == "post_tool" else {}
    shape = shapes.get(event.kind or "", shapes.get("*", "$output"))
    return None if event.output is None else filled(shape, {"$output": event.output, "$path": event.path})


def tool_call(dialect: Dialect, event: Event) -> dict[str, Any] | None:
    """The fields that name the tool and hold its arguments. None if the agent has no such tool."""
    if event.kind == "mcp":
        return _mcp_call(dialect, event)
    if len(event.files) > 1 and event.kind != "shell":
        return None
    edits = event.files[0].edits if event.files else []
    values = {
        "command": event.command,
        "path": _path_sent(dialect, event),
        "content": event.content,
        "old": edits[0].old if edits else "",
        "new": event.content,
        "url": event.url,
    }
    variants = [(spec["tool"], spec) for spec in dialect.data.get("variants", ()) if "tool" in spec]
    usable = [
        (name, spec)
        for name, spec in (*dialect.tools.items(), *variants)
        if "action" not in spec and event.kind != "other"
    ]
    fitting = [(name, spec) for name, spec in usable if event.kind in (spec["kind"], spec.get("also"))]
    fitting += [(name, spec) for name, spec in usable if (spec["kind"], event.kind) == ("edit", "write")]
    if not fitting:
        return None
    name, spec = fitting[0]
    arguments: dict[str, Any] = {
        str(spec.get(role)): value for role, value in values.items() if role in spec and value is not None
    }
    arguments.update((key, value) for key, value in spec.get("when", {}).items() if value is not None)
    if "patch" in spec and "path" not in spec:
        arguments = {spec["patch"]: _patch(event, values["old"] or "")}
    elif "edits" in spec:
        arguments[spec["edits"]] = [{key: arguments.pop(key) for key in (spec["old"], spec["new"])}]
    return {"tool": name, "input": arguments, "tool_use_id": event.tool_use_id or "call_1"}


def _path_sent(dialect: Dialect, event: Event) -> str | None:
    """In full, as models write it, but for a spelling that this agent would tidy."""
    typed: str = vars(event).get(TYPED_PATH, "")
    return event.path if tidied(typed, dialect.data.get("tidies", ()), event.cwd) == typed else typed


def _mcp_call(dialect: Dialect, event: Event) -> dict[str, Any] | None:
    names = {"mcp_server": event.mcp_server, "mcp_tool": event.mcp_tool}
    naming = dialect.data.get("mcp")
    if naming:
        server = f"{event.mcp_server}{naming['separator']}" if "separator" in naming else ""
        return {"tool": f"{naming['prefix']}{server}{event.mcp_tool}", "input": event.input, **names}
    for spec in dialect.data.get("variants", ()):
        if spec["kind"] == "mcp":
            return {"tool": event.mcp_tool, "input": {**spec["when"], spec["arguments"]: event.input}}
    for name, spec in dialect.tools.items():
        if spec["kind"] == "mcp" and "arguments" in spec:
            arguments = {str(spec.get(role)): value for role, value in {**names, "arguments": event.input}.items()}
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
