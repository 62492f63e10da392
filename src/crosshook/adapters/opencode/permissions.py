"""opencode's permission tables, in which the last matching key wins."""

from __future__ import annotations

from typing import Any

from crosshook.permissions import native
from crosshook.permissions.native import Entry, Rule, Site, Unsupported

_TOOLS = {"shell": "bash", "file_read": "read", "file_write": "edit"}
_LOOSENESS = {"deny": 0, "ask": 1, "allow": 2}


def render(rule: Rule, site: Site) -> list[Entry]:
    tables = _table(site.settings.get("permission"))
    if rule.capability not in _TOOLS:
        return _placed(rule, ("permission",), [_whole_tool(rule)], tables, site, None)
    tool = _TOOLS[rule.capability]
    if _overruled(tool, rule.action, tables):
        raise Unsupported(f'a later, looser key of yours overrules all of "{tool}"; move that key first')
    keys, note = _keys(rule)
    return _placed(rule, ("permission", tool), keys, _table(tables.get(tool)), site, note)


def _table(value: Any) -> dict[str, Any]:
    return {"*": value} if isinstance(value, str) else value if isinstance(value, dict) else {}


def _whole_tool(rule: Rule) -> str:
    if rule.capability == "network_fetch":
        if rule.pattern:
            raise Unsupported("it has no such rule for one host, only for the whole fetch tool")
        return "webfetch"
    server, tool = map(native.mcp_name, native.server_and_tool(rule))
    if not tool:
        native.widened(rule, f"any other tool whose name starts with {server}_")
    return f"{server}_{tool or '*'}"


def _keys(rule: Rule) -> tuple[list[str], str | None]:
    if rule.pattern is None:
        return ["*"], None
    if rule.capability == "shell":
        command = native.single_command(rule, "\\")
        if command.startswith(("~", "$HOME")) or "{env:" in command or "{file:" in command:
            raise Unsupported("it would expand part of this pattern")
        return [command], native.widened(rule, "any character in place of ?") if "?" in command else None
    glob = native.path_glob(rule)
    if glob.startswith(("/", "~/")):
        raise Unsupported("it matches paths inside the worktree only")
    stem = glob.removeprefix("**/").removesuffix("/**")
    note = native.widened(rule, "paths with a / where the * is") if "*" in stem and stem != "**" else None
    stem = stem.replace("**/", "*").replace("**", "*")
    names = [stem, f"*/{stem}"] if glob.startswith("**/") and not stem.startswith("*") else [stem]
    return [name + tail for name in names for tail in (["/*"] if glob.endswith("/**") else ["", "/*"])], note


def _looseness(action: Any) -> int:
    return _LOOSENESS.get(action, 2) if isinstance(action, str) else 2


def _overruled(key: str, action: str, table: dict[str, Any]) -> bool:
    later = list(table)[list(table).index(key) + 1 :] if key in table else []
    return any(native.may_overlap(key, other) and _looseness(table[other]) > _LOOSENESS[action] for other in later)


def _placed(
    rule: Rule, parent: tuple[str, ...], keys: list[str], table: dict[str, Any], site: Site, note: str | None
) -> list[Entry]:
    """Our keys go last, where they must neither loosen a key of the user's nor be hidden behind its twin."""
    siblings = [other for other in site.rules if other.capability == rule.capability]
    ours = {(key, other.action) for other in siblings for key in _own_spellings(other)}
    looser = [key for key, action in ours if _LOOSENESS[action] > _LOOSENESS[rule.action] and key not in table]
    spelt = []
    for key in keys:
        for other, action in table.items():
            stricter = _looseness(action) < _LOOSENESS[rule.action] and (other, action) not in ours
            if stricter and other not in ("*", key) and native.may_overlap(key, other):
                raise Unsupported(f'the last key wins there, so it would loosen your own "{other}": "{action}"')
        twins = _respelt(key)
        taken = key in table and table[key] != rule.action
        hidden = key in table and any(native.may_overlap(key, other) for other in looser)
        if rule.action == "deny" and (taken or hidden or twins[-1] in table or _overruled(key, rule.action, table)):
            spelt += twins if taken else [key, *twins]
        else:
            spelt.append(key)
    return [Entry((*parent, key), rule.action, member=True, note=note) for key in spelt]


def _respelt(key: str) -> list[str]:
    """Other keys that cover at least as much."""
    if key.endswith(" *"):
        return [key[:-2], key + "*"]
    return [key.replace("*", "**", 1) if "*" in key else key + "*"]


def _own_spellings(rule: Rule) -> list[str]:
    try:
        keys = _keys(rule)[0] if rule.capability in _TOOLS else [_whole_tool(rule)]
    except Unsupported:
        return []
    return keys + [twin for key in keys for twin in _respelt(key) if rule.action == "deny"]
