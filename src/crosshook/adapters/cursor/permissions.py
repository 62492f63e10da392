"""The Cursor CLI's rules. The editor does not read them."""

from collections.abc import Iterator
from typing import Any

from crosshook.adapters import permission_forms as forms
from crosshook.adapters.permission_forms import Entry, Rule, Site, Unsupported
from crosshook.runtime.rules import native


def render(rule: Rule, site: Site) -> list[Entry]:
    note = None
    if rule.capability == "shell":
        tool, (specifiers, note) = "Shell", _commands(rule)
    elif rule.capability == "network_fetch":
        tool, specifiers = "WebFetch", forms.hosts(rule)
    elif rule.capability == "mcp":
        server, name = forms.server_and_tool(rule)
        tool, specifiers = "Mcp", [f"{server}:{name or '*'}"]
    else:
        glob = forms.path_glob(rule)
        if glob.startswith("~/"):
            raise Unsupported("its reading of ~/ is not established")
        tool, specifiers = "Read" if rule.capability == "file_read" else "Write", forms.with_contents(glob)
    return forms.listed(("permissions", rule.action), [f"{tool}({each})" for each in specifiers], note)


def _commands(rule: Rule) -> tuple[list[str], str | None]:
    program, _, arguments = forms.single_command(rule, "()?[]{}\\\"'").partition(" ")
    if "*" in program or ":" in program:
        raise Unsupported("it needs a plain program name first")
    if arguments == "*":
        return [program], None
    if not arguments:
        return [program], forms.widened(rule, "that command with arguments")
    if rule.action == "allow" and "*" not in arguments:
        raise Unsupported("that it can allow exactly one command is not established")
    return [f"{program}:{glob}" for glob in forms.command_globs(arguments)], None


def read(settings: dict[str, Any]) -> Iterator[native.Reading]:
    return native.tool_lists(settings, "permissions", prefixes=True)
