"""opencode sends most of what happens through one `event` callback."""

from __future__ import annotations

from crosshook.runtime.codec.payload import lookup

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def native_event(payload: dict[str, Any]) -> str | None:
    name = payload.get("hook")
    if name == "event":
        failed = lookup(payload, "input.event.properties.part.state.status") == "error"
        name = "tool.error" if failed else lookup(payload, "input.event.type")
    return name if isinstance(name, str) else None
