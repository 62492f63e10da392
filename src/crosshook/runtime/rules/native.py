"""Reads agents' own permission rules: for `read` in `adapters/<id>/permissions.py`, and before a call is rewritten."""

from __future__ import annotations

import ast
import re
import shlex
from collections.abc import Iterator, Mapping
from itertools import islice, product
from typing import Any, NamedTuple

from crosshook.runtime.codec.payload import lookup
from crosshook.runtime.rules.permissions import ACTIONS, Rule, parse_rule

TYPE_CHECKING = False

NO_LIKE = "other agents have no such rule"
_MAX_CHOICES = 100
_CAPABILITIES = {
    "shell": ("Bash", "Shell", "Exec", "exec", "run_shell_command", "ShellTool"),
    "file_read": ("Read", "read", "ReadFile", "read_file"),
    "file_write": ("Edit", "Write", "MultiEdit", "edit", "WriteFile", "write_file", "replace"),
    "network_fetch": ("WebFetch", "Fetch", "web_fetch"),
    "mcp": ("MCPTool", "Mcp"),
}


class Reading(NamedTuple):
    """One of the user's own rules. Unless it is `exact`, `rule` may cover more calls than it does."""

    text: str
    action: str
    rule: Rule | None
    exact: bool = False
    why: str = NO_LIKE
    exceptions: tuple[str, ...] = ()  # paths


def reading(text: str, action: str, capability: str | None, pattern: str | None, *, exact: bool = True) -> Reading:
    if capability is None:
        return Reading(text, action, None)
    if capability.startswith("file_") and re.search(r"[?\[{\\]|^!", pattern or ""):
        return Reading(text, action, None, why="only * is special in a path that every agent takes")
    try:
        rule = parse_rule(":".join(filter(None, (action, capability, pattern))))
    except ValueError:
        return Reading(text, action, None, why="its pattern has no form that other agents take")
    # A rule of ours for a host covers those below it, and one for a whole capability covers several tools.
    return Reading(text, action, rule, exact and rule.pattern is not None and capability != "network_fetch")


def texts_at(settings: Mapping[str, Any], *keys: str) -> list[str]:
    held = lookup(settings, ".".join(keys))
    return [str(each) for each in held] if isinstance(held, list) else []


def as_prefix(command: str) -> str:
    return command if command.endswith("*") else f"{command} *"


def tool_lists(
    settings: Mapping[str, Any], table: str, *, prefixes: bool = False, slash_is_project: bool = False
) -> Iterator[Reading]:
    """Lists named deny, ask and allow, of rules written `Tool(specifier)`."""
    for action in ACTIONS:
        for text in texts_at(settings, table, action):
            yield tool_rule(text, action, prefixes=prefixes, slash_is_project=slash_is_project)


def tool_rule(text: str, action: str, *, prefixes: bool = False, slash_is_project: bool = False) -> Reading:
    """With `prefixes`, a command takes any further arguments."""
    tool, _, rest = text.strip().partition("(")
    if rest and not rest.endswith(")"):
        return Reading(text, action, None, why="its bracket is not closed at the end")
    pattern = rest.removesuffix(")").strip()
    capability = next((name for name, tools in _CAPABILITIES.items() if tool in tools), None)
    if tool.startswith("mcp__") and not pattern:
        capability, pattern = "mcp", tool.removeprefix("mcp__")
    if capability == "mcp":
        pattern = re.sub("__|:", "/", pattern, count=1)
    elif capability == "shell" and pattern:
        pattern = re.sub(r"^([^\s:]+):", r"\1 ", pattern) if tool == "Shell" else re.sub(r"\s*:\*$", " *", pattern)
        pattern = as_prefix(pattern) if prefixes and not (tool == "Shell" and ":" in rest) else pattern
    elif capability == "network_fetch":
        pattern = pattern.removeprefix("domain:")
    elif slash_is_project and pattern.startswith("/"):
        pattern = pattern[1:] if pattern.startswith("//") else f".{pattern}"
    is_path = capability in ("file_read", "file_write")
    return reading(
        text, action, capability, pattern, exact=not is_path or (slash_is_project and tool in ("Read", "Edit"))
    )


def prefix_rules(source: str) -> Iterator[Reading]:
    """Starlark, which is parsed, never run."""
    actions = {"forbidden": "deny", "prompt": "ask"}
    try:
        statements = ast.parse(source).body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        yield Reading("its rules", "all", None, why="the file cannot be parsed")
        return
    for statement in statements:
        text = ast.unparse(statement)[:80]
        try:
            call: Any = statement
            given = {each.arg: ast.literal_eval(each.value) for each in call.value.keywords}
            choices = [[word] if isinstance(word, str) else word for word in given["pattern"]]
            commands = [shlex.join(words) for words in islice(product(*choices), _MAX_CHOICES + 1)]
            action = actions.get(given.get("decision", "allow"), "allow")
        except (AttributeError, ValueError, KeyError, TypeError):
            commands = []
        if not 0 < len(commands) <= _MAX_CHOICES or "*" in "".join(commands):
            yield Reading(text, "rule", None, why="it is no plain prefix_rule")
        else:  # an allow there also leaves the sandbox
            yield from (reading(each, action, "shell", f"{each} *", exact=action != "allow") for each in commands)
