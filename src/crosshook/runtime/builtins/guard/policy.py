"""The [guard] table. A project's table can only tighten a user's."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

LEVELS = ("deny", "ask", "warn", "off")  # strictest first
HEADS = ("judgement", "risk", "policy")


class Policy:
    def __init__(self, table: dict[str, Any], project: dict[str, Any] | None = None) -> None:
        project = project or {}
        self._levels = _flat(table.get("rules"))
        self._project_levels = _flat(project.get("rules"))
        self.heads: list[str] = table.get("heads", ["judgement"])
        self.outside_heads = [head for head in self.heads if head != "judgement"]
        self.allowed: list[str] = table.get("allow", [])
        self.live_git = bool(table.get("live_git")) and project.get("live_git") is not False
        self.scan_secrets = bool(table.get("scan_secrets") or project.get("scan_secrets"))
        self.branches = table.get("protected_branches", ["main", "master"]) + _texts(project, "protected_branches")
        self.protected_paths = table.get("protected_paths", []) + _texts(project, "protected_paths")
        self.secret_paths = table.get("secret_paths", []) + _texts(project, "secret_paths")
        self.custom = table.get("custom", []) + [rule for rule in _list(project, "custom") if _is_rule(rule)]

    def level(self, name: str, default: str) -> str:
        """A rule's own setting wins over its family's. A family's setting leaves the rules that are off alone."""
        own = _chosen(self._levels, name, default) or default
        return min(own, _chosen(self._project_levels, name, default) or own, key=LEVELS.index)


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
