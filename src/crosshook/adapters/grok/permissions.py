"""Grok's rules, in which a shell pattern with no `*` is a prefix of characters."""

from collections.abc import Iterator
from typing import Any

from crosshook.adapters import permission_forms as forms
from crosshook.adapters.permission_forms import Entry, Rule, Site, Unsupported
from crosshook.runtime.rules import native

_TOOLS = {"shell": "Bash", "file_read": "Read", "file_write": "Edit", "network_fetch": "WebFetch", "mcp": "MCPTool"}


def render(rule: Rule, site: Site) -> list[Entry]:
    keys, tool, note = ("permission", rule.action), _TOOLS[rule.capability], None
    if rule.pattern is None:
        return [Entry(keys, tool)]
    if rule.capability == "shell":
        command = forms.single_command(rule, "()\\?[]")
        specifiers = [command] if rule.action == "allow" else forms.command_globs(command)
        if "*" not in specifiers[0]:
            note = forms.widened(rule, f"any command that starts with the letters {specifiers[0]!r}")
    elif rule.capability == "network_fetch":
        host, note = forms.domain(rule)
        specifiers = [f"domain:{host}"]
    elif rule.capability == "mcp":
        server, name = forms.server_and_tool(rule)
        specifiers = [f"{server}__{name or '*'}"]
    else:
        glob = forms.path_glob(rule)
        if glob.startswith("~/"):
            raise Unsupported("it reads ~/ as plain text")
        specifiers = forms.with_contents(glob)
    return forms.listed(keys, [f"{tool}({each})" for each in specifiers], note)


def read(settings: dict[str, Any]) -> Iterator[native.Reading]:
    return native.tool_lists(settings, "permission", prefixes=True)
