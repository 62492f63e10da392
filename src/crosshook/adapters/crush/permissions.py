"""Crush allows or hides whole tools."""

from __future__ import annotations

from crosshook.permissions import native
from crosshook.permissions.native import Entry, Rule, Site, Unsupported

_TOOLS = {
    "shell": ["bash"],
    "file_read": ["view", "grep"],
    "file_write": ["write", "edit", "multiedit"],
    "network_fetch": ["fetch", "agentic_fetch"],
}


def render(rule: Rule, site: Site) -> list[Entry]:
    if rule.capability == "mcp":
        server, tool = native.server_and_tool(rule)
        if not tool:
            raise Unsupported("it has no such rule for a whole server")
        return [Entry(("permissions", "allowed_tools"), f"mcp_{server}_{tool}")]
    if rule.pattern:
        raise Unsupported("it has no such rule: it takes whole tools, not patterns")
    tools = _TOOLS[rule.capability]
    if rule.action == "allow":
        return native.listed(("permissions", "allowed_tools"), tools)
    downloads = ["download"] if rule.capability in ("file_write", "network_fetch") else []
    return native.listed(("options", "disabled_tools"), tools + downloads)
