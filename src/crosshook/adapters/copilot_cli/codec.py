"""Wired by hand under a camelCase event name, Copilot CLI sends a payload that names no event."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def native_event(payload: dict[str, Any]) -> str | None:
    name = payload.get("hook_event_name")
    if isinstance(name, str):
        return name
    if payload.get("hookName") == "permissionRequest":
        return "PermissionRequest"
    if "toolName" in payload:
        return (
            "PostToolUse" if "toolResult" in payload else "PostToolUseFailure" if "error" in payload else "PreToolUse"
        )
    return "UserPromptSubmit" if "prompt" in payload else None
