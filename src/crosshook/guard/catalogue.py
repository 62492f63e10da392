"""Every rule, for the schema and the manual."""

from __future__ import annotations

from typing import Any

from crosshook.runtime.builtins.guard import families
from crosshook.runtime.builtins.guard.rule import Family, Rule


def every_family() -> list[Family]:
    return [families.load(module) for module in families.TRIGGERS]


def every_rule() -> list[Rule]:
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
