"""Qwen Code's rules: Claude Code's form, with other meanings."""

from collections.abc import Iterator
from typing import Any

from crosshook.adapters import permission_forms as forms
from crosshook.adapters.permission_forms import Entry, Rule, Site, Unsupported
from crosshook.runtime.rules import native

_TOOLS = {"shell": "Bash", "file_read": "Read", "file_write": "Edit", "network_fetch": "WebFetch"}


def render(rule: Rule, site: Site) -> list[Entry]:
    keys = ("permissions", rule.action)
    if rule.capability == "mcp":
        server, tool = forms.server_and_tool(rule)
        if "." in server + tool:
            raise Unsupported("its spelling of a name with a dot is not established")
        return [Entry(keys, "__".join(filter(None, ["mcp", server, tool])))]
    tool, note = _TOOLS[rule.capability], None
    if rule.pattern is None:
        return [Entry(keys, tool)]
    if rule.capability == "shell":
        command = forms.single_command(rule, "()\\")
        if ":*" in command:
            raise Unsupported("it reads :* as the end of a word")
        note = None if "*" in command else forms.widened(rule, "that command with more arguments")
        specifiers = [command]
    elif rule.capability == "network_fetch":
        host, note = forms.domain(rule)
        specifiers = [host]
    else:
        glob = forms.path_glob(rule)
        specifiers = forms.with_contents(glob if glob.startswith("~/") else f"/{glob}")
    return forms.listed(keys, [f"{tool}({each})" for each in specifiers], note)


def read(settings: dict[str, Any]) -> Iterator[native.Reading]:
    return native.tool_lists(settings, "permissions", prefixes=True, slash_is_project=True)
