"""Claude Code's `Tool(specifier)` rules."""

from collections.abc import Iterator
from typing import Any

from crosshook.adapters import permission_forms as forms
from crosshook.adapters.permission_forms import Entry, Rule, Site, Unsupported
from crosshook.runtime.rules import native

# Write(path) is accepted and never consulted; Edit covers every tool that writes.
_TOOLS = {"shell": "Bash", "file_read": "Read", "file_write": "Edit", "network_fetch": "WebFetch"}
# With no specifier a rule names one tool only: a bare Edit lets Write through (seen on 2.1.358).
_SIBLINGS = {"Bash": ["Monitor", "PowerShell"], "Read": ["Grep"], "Edit": ["Write", "NotebookEdit"]}


def render(rule: Rule, site: Site) -> list[Entry]:
    keys = ("permissions", rule.action)
    if rule.capability == "mcp":
        if rule.pattern is None and rule.action == "allow":
            raise Unsupported("it skips an allow for every MCP server")
        names = map(forms.mcp_name, rule.pattern.split("/")) if rule.pattern else ["*"]
        return [Entry(keys, "__".join(["mcp", *names]))]
    tool = _TOOLS[rule.capability]
    note = "also stops writes there" if (rule.action, tool) == ("deny", "Read") else None
    scoped = [f"{tool}({each})" for each in _specifiers(rule, site)]
    return forms.listed(keys, scoped or [tool, *_SIBLINGS.get(tool, ())], note)


def _specifiers(rule: Rule, site: Site) -> list[str]:
    if rule.pattern is None:
        return []
    if rule.capability == "network_fetch":
        return [f"domain:{host}" for host in forms.hosts(rule)]
    if rule.capability == "shell":
        command = forms.single_command(rule, "()\\")
        if command.endswith(":*"):
            raise Unsupported("it reads a closing :* as the end of a word")
        return forms.command_globs(command) if command.count("*") > 1 else [command]
    glob = forms.path_glob(rule)
    if glob.startswith("~/"):
        return [glob]
    # One slash starts at the folder that holds the settings: the project's root, or else ~/.claude.
    return [f"./{glob}" if site.user and not glob.startswith("/") else f"/{glob}"]


def read(settings: dict[str, Any]) -> Iterator[native.Reading]:
    return native.tool_lists(settings, "permissions", slash_is_project=True)
