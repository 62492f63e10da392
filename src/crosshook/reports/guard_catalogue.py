"""Every rule, for the schema and the manual."""

from __future__ import annotations

import textwrap
from typing import Any

from crosshook.runtime.builtins.guard import families
from crosshook.runtime.builtins.guard.families import Family
from crosshook.runtime.builtins.guard.rule import GuardRule

# In the order in which they judge, and in which the manual lists them.
_MODULES = (
    *("analysis", "delete", "find_xargs", "unsaved", "git_worktree", "git_history", "secret_read", "secret_send"),
    *("secret_content", "self_protection", "project_files", "database", "infrastructure", "system", "download_run"),
)


def every_family() -> list[Family]:
    return [families.load(module) for module in _MODULES]


def triggers_module() -> str:
    """The source of the guard's `triggers.py`."""
    entries = []
    for module in _MODULES:
        lines = textwrap.wrap(" ".join(sorted(families.load(module).tests)), 100, break_on_hyphens=False)
        entries.append(f'    "{module}": (\n' + "".join(f'        "{line} "\n' for line in lines) + "    ),\n")
    about = "What each family has rules for, so that a call loads only those. Written by scripts/guard-rules."
    return f'"""{about}"""\n\n# fmt: off\nTRIGGERS = {{\n{"".join(entries)}}}\n'


def every_rule() -> list[GuardRule]:
    return [rule for family in every_family() for rule in family.rules]


def rules_schema() -> dict[str, Any]:
    """The keys of [guard.rules]. TOML reads an unquoted `family.rule` as a table, so a family may be one."""
    level = {"$ref": "#/$defs/level"}
    keys: dict[str, Any] = {}
    for family in every_family():
        inner = {rule.name.partition(".")[2]: level for rule in family.rules}
        table = {"additionalProperties": False, "properties": inner}
        keys[family.name] = {"if": {"type": "object"}, "then": table, "else": level}
        keys |= {rule.name: level for rule in family.rules}
    return keys


def rule_table() -> str:
    rows = [f"| `{rule.name}` | {rule.level} | {rule.harm} |" for rule in every_rule()]
    return "\n".join(["| Rule | Default | Matches a call that |", "|---|---|---|", *rows]) + "\n"
