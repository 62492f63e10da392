"""The Cursor CLI's rules. The editor does not read them."""

from __future__ import annotations

from crosshook.permissions import native
from crosshook.permissions.native import Entry, Rule, Site, Unsupported


def render(rule: Rule, site: Site) -> list[Entry]:
    note = None
    if rule.capability == "shell":
        tool, (specifiers, note) = "Shell", _commands(rule)
    elif rule.capability == "network_fetch":
        tool, specifiers = "WebFetch", native.hosts(rule)
    elif rule.capability == "mcp":
        server, name = native.server_and_tool(rule)
        tool, specifiers = "Mcp", [f"{server}:{name or '*'}"]
    else:
        glob = native.path_glob(rule)
        if glob.startswith("~/"):
            raise Unsupported("its reading of ~/ is not established")
        tool, specifiers = "Read" if rule.capability == "file_read" else "Write", native.with_contents(glob)
    return native.listed(("permissions", rule.action), [f"{tool}({each})" for each in specifiers], note)


def _commands(rule: Rule) -> tuple[list[str], str | None]:
    program, _, arguments = native.single_command(rule, "()?[]{}\\\"'").partition(" ")
    if "*" in program or ":" in program:
        raise Unsupported("it needs a plain program name first")
    if arguments == "*":
        return [program], None
    if not arguments:
        return [program], native.widened(rule, "that command with arguments")
    if rule.action == "allow" and "*" not in arguments:
        raise Unsupported("that it can allow exactly one command is not established")
    return [f"{program}:{glob}" for glob in native.command_globs(arguments)], None
