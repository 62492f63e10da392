"""The record that every rule compiles to, and a set of them.

`sync` files `[[rule]]` as `{group: {key: [rule, ...]}}`, under words that a call must hold for them to match. A group
is a subject, or `rewrite`, `approve` or `needs`. A key is a program, a name in a path, a suffix or a host; `*` holds
the rules that no such word narrows. Each rule is kept as JSON text, so a call parses only those it could meet.
"""

from __future__ import annotations

from crosshook.runtime import fastjson
from crosshook.runtime.decision import Decision
from crosshook.runtime.matching.commands import program_name, split_commands
from crosshook.runtime.matching.spelling import caseless, portable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import TypedDict

    class _Required(TypedDict):
        at: int  # its place in the list that it was written in
        subject: str
        patterns: list[str]  # none for every shell call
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
        as_written: bool  # a pattern of several commands is matched against the line as text
        on_change: str  # revert or warn
        needs: str  # a command that must pass
        seen: list[CompiledRule]  # an earlier call must have met one of these
        changed: list[str]
        unchanged: list[str]
        in_order: bool  # its words may have others between them
        gitignore: bool  # its patterns are one list, in which `!` brings back what was listed


ANY = "*"

# The capabilities of `[permissions]`: each one's subject, and the patterns for all of it.
_CAPABILITIES = {
    "shell": ("shell", []),
    "file_read": ("read", ["/**"]),
    "file_write": ("write", ["/**"]),
    "network_fetch": ("fetch", ["*"]),
    "mcp": ("mcp", ["*"]),
}


def of_permission(at: int, action: str, capability: str, pattern: str | None) -> CompiledRule:
    subject, everything = _CAPABILITIES[capability]
    name = ":".join(filter(None, (action, capability, pattern)))
    patterns = [pattern] if pattern else everything
    return {"at": at, "subject": subject, "patterns": patterns, "action": action, "name": name}


def of_custom(at: int, table: dict[str, str]) -> CompiledRule:
    """A `[[guard.custom]]` table."""
    action = table.get("level", "deny")
    return {"at": at, "subject": "shell", "patterns": [table["command"]], "action": action, "in_order": True}


def of_paths(patterns: list[str], gitignore: bool = False) -> CompiledRule:
    """A bare list of paths: a hook's, the guard's or that of `[tdd]`."""
    return {"at": 0, "subject": "write", "patterns": patterns, "action": "deny", "gitignore": gitignore}


def group_of(rule: CompiledRule) -> str:
    if "needs" in rule:
        return "needs"
    return rule["action"] if rule["action"] in ("rewrite", "approve") else rule["subject"]


def keys_of(subject: str, pattern: str) -> list[str]:
    """`shell_keys`, `path_keys` or `host_keys` gives each of these words for every call that the pattern matches."""
    if subject == "shell":
        program = split_commands(pattern)[0][0]
        plain = not any(char in program for char in "* ={") and not any(char in pattern for char in "<>$`(\\")
        return [program_name(program) if plain else ANY]
    if subject == "fetch":
        return [pattern.removeprefix("*.")]
    if subject in ("mcp", "prompt", "stop") or pattern.startswith("/") or any(char in pattern for char in ":\\~{"):
        return [ANY]
    for opening, closing in ("[]", "??"):
        if opening in pattern and closing in pattern:
            pattern = f"{pattern.partition(opening)[0]}*{pattern.rpartition(closing)[2]}"
    names = caseless(pattern).split("/")
    literal = [name for name in reversed(names) if "*" not in name and name.strip(".")]
    suffix = names[-1].rpartition(".")[2] if "*" in names[-1] and "." in names[-1].rpartition("*")[2] else None
    return [*literal, *([] if suffix is None else [f"*.{suffix}"])] or [ANY]


def shell_keys(argv: list[str]) -> list[str]:
    return [program_name(argv[0]), program_name(argv[0].partition(" ")[0])]


def path_keys(spellings: Iterable[str]) -> list[str]:
    names = (name for path in spellings for name in caseless(path).split("/"))
    return [key for name in names for key in (name, "*." + name.rpartition(".")[2])]


def host_keys(hosts: Iterable[str]) -> list[str]:
    return [".".join(host.split(".")[-count:]) for host in hosts for count in range(1, min(host.count("."), 127) + 2)]


class RuleSet:
    """Plain `rules`, which go by subject, or the `index` that sync made. Their patterns start at `base`."""

    def __init__(
        self, base: str, rules: Iterable[CompiledRule] = (), index: dict[str, dict[str, list[str]]] | None = None
    ) -> None:
        self.base = portable(base)
        self._index = index or {}
        self._parsed: dict[str, CompiledRule] = {}
        self._plain: dict[str, list[CompiledRule]] = {}
        for rule in rules:
            self._plain.setdefault(rule["subject"], []).append(rule)

    def has(self, group: str) -> bool:
        return group in self._index or group in self._plain

    def under(self, group: str, keys: Iterable[str] | None = None) -> list[CompiledRule]:
        """Those that a call with these keys could meet, or all of the group, in the order written."""
        filed = self._index.get(group, {})
        texts = {text for key in (filed if keys is None else (ANY, *keys)) for text in filed.get(key, ())}
        for text in texts - self._parsed.keys():
            self._parsed[text] = fastjson.loads(text)
        return self._plain.get(group) or sorted((self._parsed[text] for text in texts), key=lambda rule: rule["at"])

    def any_with(self, actions: tuple[str, ...], groups: tuple[str, ...]) -> bool:
        return any(rule["action"] in actions for group in groups for rule in self.under(group))


def name_of(rule: CompiledRule) -> str:
    about = (rule.get("changed") or [rule.get("needs", ANY)]) if rule["subject"] == "stop" else rule["patterns"]
    return rule.get("name") or f"{rule['subject']}:{about[0]}"


def ruling(rules: list[CompiledRule], outcome: str, reason: str | None, command: str | None = None) -> Decision:
    """What these `[[rule]]` tables make of a call."""
    evidence = {"rules": list(dict.fromkeys(map(name_of, rules))), "index": rules[0]["at"]}
    said = reason and f"crosshook rule [{name_of(rules[0])}]: {reason}"
    return Decision(outcome, said, None, evidence, command=command)
