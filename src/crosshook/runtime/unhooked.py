"""Whether a call opens a route whose own calls fire no hook. A policy that denies anything asks about such a call."""

from __future__ import annotations

from crosshook.runtime.codec import dialect

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from crosshook.runtime.effects.shell.model import SimpleCommand
    from crosshook.runtime.event import Event

SETTING = "unhooked_tools"  # a top-level key, which `sync` copies into the table of each built-in that heeds it
HARM = "opens a route that no hook can check"
INSTEAD = f'make each call directly, or the user can set {SETTING} = "allow" in crosshook.toml'


def opened_route(event: Event, commands: Sequence[SimpleCommand]) -> str | None:
    """The words that open one, and why it is unchecked."""
    spoken = dialect.find(event.agent)
    for route in spoken.data.get("unhooked", ()) if spoken and event.event == "pre_tool" else ():
        if "opened_by" not in route:
            if route["tool"] == (event.tool or "").rpartition("__")[2] and event.kind != "mcp":
                return f"{event.tool}: {route['why']}"
            continue
        from crosshook.runtime.effects.prompts import waits_for_commands

        for command in filter(waits_for_commands, commands):
            return f"{command}: {route['why']}"
    return None
