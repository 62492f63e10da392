"""Grok's rules, in which a shell pattern with no `*` is a prefix of characters."""

from __future__ import annotations

from crosshook.permissions import native
from crosshook.permissions.native import Entry, Rule, Site, Unsupported

_TOOLS = {"shell": "Bash", "file_read": "Read", "file_write": "Edit", "network_fetch": "WebFetch", "mcp": "MCPTool"}


def render(rule: Rule, site: Site) -> list[Entry]:
    keys, tool, note = ("permission", rule.action), _TOOLS[rule.capability], None
    if rule.pattern is None:
        return [Entry(keys, tool)]
    if rule.capability == "shell":
        command = native.single_command(rule, "()\\?[]")
        specifiers = [command] if rule.action == "allow" else native.command_globs(command)
        if "*" not in specifiers[0]:
            note = native.widened(rule, f"any command that starts with the letters {specifiers[0]!r}")
    elif rule.capability == "network_fetch":
        host, note = native.domain(rule)
        specifiers = [f"domain:{host}"]
    elif rule.capability == "mcp":
        server, name = native.server_and_tool(rule)
        specifiers = [f"{server}__{name or '*'}"]
    else:
        glob = native.path_glob(rule)
        if glob.startswith("~/"):
            raise Unsupported("it reads ~/ as plain text")
        specifiers = native.with_contents(glob)
    return native.listed(keys, [f"{tool}({each})" for each in specifiers], note)
