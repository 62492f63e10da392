"""The [guard] table. A project's table can only tighten a user's."""

from __future__ import annotations

import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from crosshook.runtime.engine.builtin import HookSetup

LEVELS = ("deny", "ask", "warn", "off")  # strictest first
HEADS = ("judgement", "risk", "policy")
PROGRAMS = {"risk": "tirith", "policy": "cupcake"}
CANARY = "crosshook-guard-canary"  # each starter policy denies this word


class GuardSettings:
    def __init__(self, table: dict[str, Any], project: dict[str, Any] | None = None) -> None:
        project = project or {}
        self._levels = _flat(table.get("rules"))
        self._project_levels = _flat(project.get("rules"))
        self.heads: list[str] = table.get("heads", ["judgement"])
        self.outside_heads = [head for head in self.heads if head != "judgement"]
        self.allows_unhooked = table.get("unhooked_tools") == "allow"
        self.allowed: list[str] = table.get("allow", [])
        self.live_git = table.get("live_git") is not False
        self.git_excuses = self.live_git and project.get("live_git") is not False  # a call that would lose nothing
        self.scan_secrets = bool(table.get("scan_secrets") or project.get("scan_secrets"))
        self.branches = table.get("protected_branches", ["main", "master"]) + _texts(project, "protected_branches")
        self.path_lists = {
            key: [lines for lines in (table.get(key), _texts(project, key)) if lines]
            for key in ("protected_paths", "secret_paths")
        }
        self.ignore_files: list[str] = table.get("ignore_files", []) + _texts(project, "ignore_files")
        self.custom = table.get("custom", []) + [rule for rule in _list(project, "custom") if _is_rule(rule)]

    def level(self, name: str, default: str) -> str:
        """A rule's own setting wins over its family's. A family's setting leaves the rules that are off alone."""
        own = _chosen(self._levels, name, default) or default
        return min(own, _chosen(self._project_levels, name, default) or own, key=LEVELS.index)


def repair_advice(head: str, setup: HookSetup) -> str:
    if setup.scope == "managed":
        return f"ask your administrator to mend {setup.base}"
    if setup.scope == "plugin":
        needs = "" if head == "judgement" else "install the program named here, or "
        return f"the user can {needs}update or reinstall the plugin that holds {setup.base}"
    flag = " --user" if setup.scope == "user" else ""
    if head == "judgement":
        return f"run `crosshook sync{flag}`"
    init = "crosshook guard init" + ("" if flag else " --repo .")
    return (
        f"the user can install {PROGRAMS[head]} and run `{init}` to restore its starter policy, "
        f'or take "{head}" out of guard.heads in {os.path.join(setup.base, "crosshook.toml")} '
        f"and run `crosshook sync{flag}`"
    )


def _chosen(levels: dict[str, str], name: str, default: str) -> str | None:
    return levels.get(name) or (None if default == "off" else levels.get(name.partition(".")[0]))


def _flat(rules: object) -> dict[str, str]:
    """TOML reads `a.b = "off"` as a table within a table, and `"a.b" = "off"` as one key. Both mean the same."""
    levels = {}
    for name, value in rules.items() if isinstance(rules, dict) else ():
        levels.update({f"{name}.{key}": each for key, each in value.items()} if type(value) is dict else {name: value})
    return {name: level for name, level in levels.items() if level in LEVELS}


def _list(table: dict[str, Any], key: str) -> list[Any]:
    value = table.get(key)
    return value if isinstance(value, list) else []


def _texts(table: dict[str, Any], key: str) -> list[str]:
    return [item for item in _list(table, key) if isinstance(item, str) and item]


def _is_rule(rule: object) -> bool:
    if not isinstance(rule, dict) or rule.get("level", "deny") not in LEVELS:
        return False
    return all(isinstance(value, str) for value in rule.values()) and "name" in rule and "command" in rule
