"""The compiled rules, filed under words that a call must hold for them to match.

The table is `{group: {key: [rule, ...]}}`. A group is a subject, or `rewrite`, or `approve`. A key is a program, a
name in a path, a suffix or a host; `*` holds the rules that no such word narrows. Each rule is kept as JSON text, so
that a call parses only those that it could meet.
"""

from __future__ import annotations

import os

from crosshook.runtime import fastjson
from crosshook.runtime.decision import Decision
from crosshook.runtime.matching.commands import program_name, split_commands
from crosshook.runtime.matching.spelling import caseless, portable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import TypedDict

    from crosshook.runtime.launcher.builtin import HookSetup

    class _Required(TypedDict):
        at: int  # its place among the `[[rule]]` tables of its file
        subject: str
        patterns: list[str]
        action: str  # deny, ask, warn, approve, rewrite or run

    class CompiledRule(_Required, total=False):
        name: str
        reason: str
        exceptions: list[str]
        paths: list[str]
        branch: list[str]
        exists: bool
        content: str
        template: str  # of `rewrite` or `run`


ANY = "*"


def group_of(rule: CompiledRule) -> str:
    return rule["action"] if rule["action"] in ("rewrite", "approve") else rule["subject"]


def keys_of(subject: str, pattern: str) -> list[str]:
    """`shell_keys`, `path_keys` or `host_keys` gives each of these words for every call that the pattern matches."""
    if subject == "shell":
        program = split_commands(pattern)[0][0]
        plain = not any(char in program for char in "* ") and not any(char in pattern for char in "<>$`(\\")
        return [program_name(program) if plain else ANY]
    if subject == "fetch":
        return [pattern.removeprefix("*.")]
    if subject in ("mcp", "prompt") or pattern.startswith(("/", "~")) or ":" in pattern or "\\" in pattern:
        return [ANY]
    names = caseless(pattern).split("/")
    literal = [name for name in reversed(names) if "*" not in name and name.strip(".")]
    suffix = names[-1].rpartition(".")[2] if "*" in names[-1] and "." in names[-1].rpartition("*")[2] else None
    return [*literal, *([] if suffix is None else [f"*.{suffix}"])] or [ANY]


def shell_keys(argv: list[str]) -> list[str]:
    return [program_name(argv[0]), program_name(argv[0].partition(" ")[0])]


def path_keys(names: Iterable[str]) -> list[str]:
    return [key for name in map(caseless, names) for key in (name, "*." + name.rpartition(".")[2])]


def host_keys(hosts: Iterable[str]) -> list[str]:
    return [".".join(host.split(".")[-count:]) for host in hosts for count in range(1, min(host.count("."), 127) + 2)]


class RuleIndex:
    """`base` is the folder that patterns start from: that of their crosshook.toml, or for your own the project's."""

    def __init__(self, setup: HookSetup) -> None:
        self.base = portable(setup.base if setup.scope == "project" else setup.root)
        self._groups: dict[str, dict[str, list[str]]] = setup.table.get("index", {})
        file = setup.table.get("file", "crosshook.toml")
        self._origin = {"layer": setup.table.get("layer", setup.scope), "file": os.path.join(setup.base, file)}
        self._parsed: dict[str, CompiledRule] = {}

    def has(self, group: str) -> bool:
        return group in self._groups

    def under(self, group: str, keys: Iterable[str] | None = None) -> list[CompiledRule]:
        """Those filed under these keys, or all of the group, in the order in which they were written."""
        filed = self._groups.get(group, {})
        texts = {text for key in (filed if keys is None else (ANY, *keys)) for text in filed.get(key, ())}
        for text in texts - self._parsed.keys():
            self._parsed[text] = fastjson.loads(text)
        return sorted((self._parsed[text] for text in texts), key=lambda rule: rule["at"])

    def any_with(self, actions: tuple[str, ...], groups: tuple[str, ...]) -> bool:
        return any(rule["action"] in actions for group in groups for rule in self.under(group))

    def decision(self, rules: list[CompiledRule], outcome: str, reason: str, command: str | None = None) -> Decision:
        origin = {**self._origin, "index": rules[0]["at"]}
        evidence = {"rules": list(dict.fromkeys(map(name_of, rules))), "origin": origin}
        return Decision(outcome, f"crosshook rule [{name_of(rules[0])}]: {reason}", None, evidence, command=command)


def name_of(rule: CompiledRule) -> str:
    return rule.get("name") or f"{rule['subject']}:{rule['patterns'][0]}"
