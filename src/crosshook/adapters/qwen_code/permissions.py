"""Qwen Code's rules: Claude Code's form, with other meanings."""

from __future__ import annotations

from crosshook.permissions import native
from crosshook.permissions.native import Entry, Rule, Site, Unsupported

_TOOLS = {"shell": "Bash", "file_read": "Read", "file_write": "Edit", "network_fetch": "WebFetch"}


def render(rule: Rule, site: Site) -> list[Entry]:
    keys = ("permissions", rule.action)
    if rule.capability == "mcp":
        server, tool = native.server_and_tool(rule)
        if "." in server + tool:
            raise Unsupported("its spelling of a name with a dot is not established")
        return [Entry(keys, "__".join(filter(None, ["mcp", server, tool])))]
    tool, note = _TOOLS[rule.capability], None
    if rule.pattern is None:
        return [Entry(keys, tool)]
    if rule.capability == "shell":
        command = native.single_command(rule, "()\\")
        if ":*" in command:
            raise Unsupported("it reads :* as the end of a word")
        note = None if "*" in command else native.widened(rule, "that command with more arguments")
        specifiers = [command]
    elif rule.capability == "network_fetch":
        host, note = native.domain(rule)
        specifiers = [host]
    else:
        glob = native.path_glob(rule)
        specifiers = native.with_contents(glob if glob.startswith("~/") else f"/{glob}")
    return native.listed(keys, [f"{tool}({each})" for each in specifiers], note)
