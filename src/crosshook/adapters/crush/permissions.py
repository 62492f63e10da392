"""Crush allows or hides whole tools."""

from collections.abc import Iterator
from typing import Any

from crosshook.adapters import permission_forms as forms
from crosshook.adapters.permission_forms import Entry, Rule, Site, Unsupported
from crosshook.runtime.rules import native

_TOOLS = {
    "shell": ["bash"],
    "file_read": ["view", "grep"],
    "file_write": ["write", "edit", "multiedit", "lsp_replace_symbol", "lsp_rename"],
    "network_fetch": ["fetch", "agentic_fetch"],
}


def render(rule: Rule, site: Site) -> list[Entry]:
    if rule.capability == "mcp":
        server, tool = forms.server_and_tool(rule)
        if not tool:
            raise Unsupported("it has no such rule for a whole server")
        return [Entry(("permissions", "allowed_tools"), f"mcp_{server}_{tool}")]
    if rule.pattern:
        raise Unsupported("it has no such rule: it takes whole tools, not patterns")
    tools = _TOOLS[rule.capability]
    if rule.action == "allow":
        return forms.listed(("permissions", "allowed_tools"), tools)
    downloads = ["download"] if rule.capability in ("file_write", "network_fetch") else []
    return forms.listed(("options", "disabled_tools"), tools + downloads)


def read(settings: dict[str, Any]) -> Iterator[native.Reading]:
    for action, *keys in (("deny", "options", "disabled_tools"), ("allow", "permissions", "allowed_tools")):
        for tool in native.texts_at(settings, *keys):
            yield native.reading(
                tool, action, next((name for name, tools in _TOOLS.items() if tool == tools[0]), None), None
            )
