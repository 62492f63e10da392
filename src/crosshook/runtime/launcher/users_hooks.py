"""The user's own hooks, for an agent that reads a project's hook file in place of theirs."""

from __future__ import annotations

import os

from crosshook.runtime import fastjson
from crosshook.runtime.engine.hooklist import NESTED
from crosshook.runtime.values import saved_text

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from crosshook.runtime.codec.call import Call
    from crosshook.runtime.engine.compiled import CompiledHook

SECONDS = 60  # for each, unless it says otherwise


def hidden_by_the_project(call: Call) -> list[CompiledHook]:
    """Those at this event, as scripts in the agent's own protocol. A bound entry would run the project's again."""
    try:
        with open(os.path.expanduser(call.dialect.data["hides"]), "rb") as file:
            held = fastjson.loads(saved_text(file.read()))
        events = held.get("hooks", held).items()
        groups = [group for name, listed in events if call.dialect.spec(name) == call.spec for group in listed]
        found = [(hook, group.get("matcher")) for group in groups for hook in group["hooks"] if "command" in hook]
        kept = (pair for pair in found if "crosshook:bound" not in pair[0]["command"])
        return [_as_hook(count, *pair, call) for count, pair in enumerate(kept, 1)]
    except (OSError, ValueError, LookupError, TypeError, AttributeError):
        return []  # nor could the agent have read it


def _as_hook(count: int, entry: dict[str, Any], matcher: str | None, call: Call) -> CompiledHook:
    is_ours = "crosshook:user" in entry["command"]
    hook: CompiledHook = {
        "name": f"user:{count}",
        "command": f"unset {NESTED}; {entry['command']}",
        "agents": [call.dialect.agent],
        "events": [call.event_name],
        "tools": [],
        "listings": True,
        "timeout": float(entry.get("timeout", SECONDS)),
        "on_error": "deny" if is_ours else "allow",
        "protocol": call.dialect.agent,
        "natives": [str(call.native)],
    }
    if matcher and matcher != "*":
        hook["matcher"] = f"^(?:{matcher.strip('/')})$"
    if entry.get("async"):
        hook["mode"] = "observe"
    return hook
