"""Reads agents' own permission rules: for `read` in `adapters/<id>/permissions.py`, and before a call is rewritten."""

from __future__ import annotations

import ast
import glob
import os
import re
import shlex
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import islice, product
from typing import TYPE_CHECKING, Any, NamedTuple

from crosshook.runtime import fastjson
from crosshook.runtime.codec import dialect
from crosshook.runtime.codec.dialect import Dialect
from crosshook.runtime.codec.payload import lookup
from crosshook.runtime.decision import Decision
from crosshook.runtime.effects.call_effects import effects_of
from crosshook.runtime.event import Event
from crosshook.runtime.matching.commands import split_commands
from crosshook.runtime.rules.evaluating import breaches
from crosshook.runtime.rules.permissions import ACTIONS, VERBS, Rule, parse_rule, permissions_for
from crosshook.runtime.rules.records import RuleSet, name_of, of_permission
from crosshook.runtime.values import saved_text

if TYPE_CHECKING:
    from crosshook.runtime.rules.records import CompiledRule

NO_LIKE = "other agents have no such rule"
_MAX_CHOICES = 100
_TEXT = r"""(?:"(?:[^"\\\n]|\\.)*"|'[^'\n]*')"""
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


def in_force(spoken: Dialect, root: str) -> list[tuple[str, list[CompiledRule]]]:
    """The deny and ask rules in each of the agent's files, as they are now. The runtime has no TOML reader, so this
    picks out what it needs. A rule that it reads too widely costs a rewrite, and nothing else.
    """
    if "own_rules" not in spoken.data:
        return []
    own, found = spoken.data["own_rules"], []
    for name in own["files"]:
        for path in sorted(glob.glob(os.path.join(glob.escape(root), os.path.expanduser(os.path.expandvars(name))))):
            try:
                with open(path, "rb") as file:
                    found.append((path, list(_FORMS[own["form"]](saved_text(file.read())))))
            except (OSError, ValueError, SyntaxError):
                continue  # nor can the agent read it
    return found


def _stopping(readings: Iterable[Reading]) -> Iterator[CompiledRule]:
    for at, (text, action, rule, _, _) in enumerate(readings):
        if rule and action != "allow":
            yield {**of_permission(at, action, rule.capability, rule.pattern), "name": text}


def _values(text: str, key: str) -> list[str]:
    """The texts that JSON or TOML gives to every key of this name."""
    text = re.sub(rf"({_TEXT})|(?:#|//).*", r"\1", text)
    given = re.findall(rf'\b{key}"?\s*[:=]\s*(\[(?:\s*{_TEXT}\s*,?)*|{_TEXT})', text)
    quoted = (each for value in given for each in re.findall(_TEXT, value))
    return [each[1:-1] if each[0] == "'" else fastjson.loads(each) for each in quoted]


def _lists(text: str) -> Iterator[CompiledRule]:
    return _stopping(tool_rule(each, action) for action in ("deny", "ask") for each in _values(text, action))


def _prefix_lists(text: str) -> Iterator[CompiledRule]:
    return _stopping(tool_rule(each, key, prefixes=True) for key in ("deny", "ask") for each in _values(text, key))


def _policies(text: str) -> Iterator[CompiledRule]:
    """Tables with a `commandPrefix` and a `decision`, and the older list of excluded tools."""
    actions = {"deny": "deny", "ask_user": "ask"}
    found = [tool_rule(each, "deny", prefixes=True) for each in _values(text, "exclude(?:Tools)?")]
    for table in text.split("[[rule]]"):
        action = actions.get("".join(_values(table, "decision")), "allow")
        found += [reading(each, action, "shell", as_prefix(each)) for each in _values(table, "commandPrefix")]
    return _stopping(found)


def _last_key_wins(text: str) -> Iterator[CompiledRule]:
    text = re.sub(rf"({_TEXT})|,(?=\s*[]}}])", r"\1", re.sub(rf"({_TEXT})|//.*|(?s:/\*.*?\*/)", r"\1", text))
    table = lookup(fastjson.loads(text), "permission.bash")
    keys = list(table.items()) if isinstance(table, dict) else []
    for at, (key, action) in enumerate(keys):
        for rule in _stopping([reading(key, str(action), "shell", key)]):
            later = [each for each, _ in keys[at + 1 :] if split_commands(each)]
            yield {**rule, "at": at, "patterns": [key], "exceptions": later}


_FORMS: dict[str, Callable[[str], Iterator[CompiledRule]]] = {
    "lists": _lists,
    "prefix_lists": _prefix_lists,
    "prefix_rules": lambda text: _stopping(prefix_rules(text)),
    "policies": _policies,
    "last_key_wins": _last_key_wins,
}


def escaped(original: Event, rewritten: Event, root: str, tables: list[Any]) -> Decision | None:
    """The deny or ask that a rewrite would take a command past, since the agent judges only what it is to run."""
    ours = [("crosshook.toml", permissions_for(original.agent, table)) for table in tables]
    found = []
    for file, listed in [*ours, *in_force(dialect.load(original.agent), root)]:
        rules = RuleSet(root, listed)
        still = [rule for rule, _, _ in breaches(rules, effects_of(rewritten, root)) if rule["action"] == "ask"]
        found += [(rule, file) for rule, _, _ in breaches(rules, effects_of(original, root)) if rule not in still]
    if not found:
        return None
    rule, file = min(found, key=lambda each: each[0]["action"] != "deny")
    where = file.removeprefix(os.path.join(root, ""))
    reason = f"The rule `{name_of(rule)}` in {where} {VERBS[rule['action']]} this call, as it was before its rewrite."
    return Decision(rule["action"], reason, evidence={"rule": name_of(rule)})
