"""A rewrite as the tool's own arguments."""

from __future__ import annotations

from crosshook.runtime.codec import dialect
from crosshook.runtime.codec.arguments import USUAL_KEYS, key_for, patch_text
from crosshook.runtime.decision import Decision

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from crosshook.runtime.codec.call import Call
    from crosshook.runtime.codec.specs import Role, ToolSpec


def rewritten_arguments(call: Call, decision: Decision) -> Any:
    """None when the call has no one place for what the decision changes, such as `content` in a shell command."""
    arguments, spec = call.arguments(), call.tool_spec()
    if not isinstance(arguments, dict):
        text = decision.command if decision.command is not None else decision.updated_input
        return text if isinstance(text, str) and decision.content is None and decision.path is None else None
    if isinstance(decision.updated_input, str):
        return None
    updated = {**arguments, **(decision.updated_input or {})}
    for field in ("command", "content", "path"):
        value = getattr(decision, field)
        if value is not None:
            key = _key_to_change(field, spec, arguments)
            if key is None:
                return None
            updated[key] = value
    return updated if _is_read_by_the_tool(spec, arguments, updated) else None


def _key_to_change(field: str, spec: ToolSpec, arguments: dict[str, Any]) -> str | None:
    if "language" in spec:  # its command is our own wording of the code
        return None
    is_patch = patch_text(spec, arguments) is not None
    if is_patch or spec["kind"] == "shell":
        return key_for("patch" if is_patch else "command", spec, arguments) if field == "command" else None
    if field == "command" or key_for("edits", spec, arguments):
        return None
    if field == "content":
        return key_for("new", spec, arguments) or key_for("content", spec, arguments)
    return key_for("path", spec, arguments)


def _is_read_by_the_tool(spec: ToolSpec, arguments: dict[str, Any], updated: dict[str, Any]) -> bool:
    """False for another agent's spelling, such as `content` where this tool reads `file_text`: it would be ignored."""
    added = updated.keys() - arguments.keys()
    roles: tuple[Role, ...] = ("command", "path", "content", "new")
    for role in roles:
        own = key_for(role, spec, arguments)
        if own and added and added & _every_name(role) and updated[own] == arguments[own]:
            return False
    return True


def _every_name(role: str) -> set[str]:
    tables = (dialect.load(agent).data.get("argument_names", {}) for agent in dialect.agent_ids())
    return {*USUAL_KEYS[role], *(name for table in tables for name in table.get(role, ()))}
