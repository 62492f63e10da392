"""Antigravity's payload names no event. An installed entry does; without one, the payload's shape has to tell."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def native_event(payload: dict[str, Any]) -> str | None:
    if "toolCall" in payload:
        return "PostToolUse" if "error" in payload else "PreToolUse"
    if "terminationReason" in payload:
        return "Stop"
    if "invocationNum" in payload:
        return "PreInvocation"
    return "PostToolUse" if "stepIdx" in payload else "SessionStart"
