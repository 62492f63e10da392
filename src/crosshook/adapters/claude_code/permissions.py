"""Claude Code's `Tool(specifier)` rules."""

import re
from collections.abc import Iterator
from typing import Any

from crosshook.adapters import permission_forms as forms
from crosshook.adapters.permission_forms import Entry, Rule, Site, Unsupported
from crosshook.runtime.rules import native

# Write(path) is accepted and never consulted; Edit covers every tool that writes.
_TOOLS = {"shell": "Bash", "file_read": "Read", "file_write": "Edit", "network_fetch": "WebFetch"}
# With no specifier a rule names one tool only: a bare Edit lets Write through (seen on 2.1.358).
_SIBLINGS = {"Bash": ["Monitor", "PowerShell"], "Read": ["Grep"], "Edit": ["Write", "NotebookEdit"]}
_EXCEPTION = re.compile(r"((?:Read|Edit)\()!(.+)\)")
_ON_A_PARAMETER = re.compile(r"\w+\((run_in_background|dangerouslyDisableSandbox|timeout|description):(?!\*\))")
# In a deny or an ask, one name stands for any depth, with ./ or without (seen on 2.1.358).
_AT_ANY_DEPTH = re.compile(
    r"^(?P<tool>Read|Edit)\((?:\./)?(?!(?:~|\.\.?|\*+)[/)])(?P<name>[^/]+)(?P<below>/(?:\*\*)?)?\)$"
)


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
    for action in ("deny", "ask"):
        texts = native.texts_at(settings, "permissions", action)
        for at, text in enumerate(texts):
            yield from [_stop(text, action, texts[at + 1 :])] * (not _EXCEPTION.fullmatch(text))
    for text in native.texts_at(settings, "permissions", "allow"):
        yield native.tool_rule(text, "allow", slash_is_project=True)


def _stop(text: str, action: str, later: list[str]) -> native.Reading:
    if _ON_A_PARAMETER.match(text):
        return native.Reading(text, action, None, why="it is about a parameter of Claude Code's own tool")
    if text.startswith("Bash(") and re.search(r"\s>", text):
        return native.Reading(text, action, None, why="Claude Code itself matches a command without its redirections")
    if text.startswith(("Write(", "MultiEdit(", "NotebookEdit(")):
        return native.Reading(text, action, None, why="Claude Code itself takes a path only in Read() and Edit()")
    found = native.tool_rule(_AT_ANY_DEPTH.sub(_deepened, text), action, slash_is_project=True)
    taken_back = (match for each in later if (match := _EXCEPTION.fullmatch(each)) and text.startswith(match[1]))
    return found._replace(text=text, exceptions=tuple(match[2].removeprefix("./") for match in taken_back))


def _deepened(match: re.Match[str]) -> str:
    return f"{match['tool']}(**/{match['name']}/**)" if match["below"] else f"{match['tool']}({match['name']})"
