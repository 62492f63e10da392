"""Devin CLI's rules."""

from collections.abc import Iterator
from typing import Any

from crosshook.adapters import permission_forms as forms
from crosshook.adapters.permission_forms import Entry, Rule, Site, Unsupported
from crosshook.runtime.rules import native

_WHOLE_TOOLS = {"shell": "exec", "file_read": "read", "file_write": "edit"}


def render(rule: Rule, site: Site) -> list[Entry]:
    keys = ("permissions", rule.action)
    if rule.pattern is None and rule.capability in _WHOLE_TOOLS:
        return [Entry(keys, _WHOLE_TOOLS[rule.capability])]
    if rule.capability == "shell":
        prefix, note = forms.command_prefix_text(rule)
        return [Entry(keys, f"Exec({prefix})", note=note)]
    if rule.capability == "network_fetch":
        *exact, below = forms.hosts(rule)
        specifiers = [*(f"domain:{host}" for host in exact), f"https://{below}/*", f"http://{below}/*"]
        return forms.listed(keys, [f"Fetch({each})" for each in specifiers])
    if rule.capability == "mcp":
        server, tool = forms.server_and_tool(rule)
        if not tool:
            raise Unsupported("its rule for a whole server is not established")
        return [Entry(keys, f"mcp__{server}__{tool}")]
    tool = "Read" if rule.capability == "file_read" else "Write"
    return forms.listed(keys, [f"{tool}({glob})" for glob in forms.with_contents(forms.path_glob(rule))])


def read(settings: dict[str, Any]) -> Iterator[native.Reading]:
    return native.tool_lists(settings, "permissions", prefixes=True)
