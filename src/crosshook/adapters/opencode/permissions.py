"""opencode's permission tables, in which the last matching key wins."""

import json
import os
from collections.abc import Iterator
from typing import Any, NamedTuple

from crosshook.adapters import permission_forms as forms
from crosshook.adapters.permission_forms import ConfigLayer, Entry, Rule, Site, Unsupported
from crosshook.runtime.rules import native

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
    server, tool = map(forms.mcp_name, forms.server_and_tool(rule))
    if not tool:
        forms.widened(rule, f"any other tool whose name starts with {server}_")
    return f"{server}_{tool or '*'}"


def _keys(rule: Rule) -> tuple[list[str], str | None]:
    if rule.pattern is None:
        return ["*"], None
    if rule.capability == "shell":
        command = forms.single_command(rule, "\\")
        if command.startswith(("~", "$HOME")) or "{env:" in command or "{file:" in command:
            raise Unsupported("it would expand part of this pattern")
        return [command], forms.widened(rule, "any character in place of ?") if "?" in command else None
    glob = forms.path_glob(rule)
    if glob.startswith(("/", "~/")):
        raise Unsupported("it matches paths inside the worktree only")
    stem = glob.removeprefix("**/").removesuffix("/**")
    note = forms.widened(rule, "paths with a / where the * is") if "*" in stem and stem != "**" else None
    stem = stem.replace("**/", "*").replace("**", "*")
    names = [stem, f"*/{stem}"] if glob.startswith("**/") and not stem.startswith("*") else [stem]
    return [name + tail for name in names for tail in (["/*"] if glob.endswith("/**") else ["", "/*"])], note


def _looseness(action: Any) -> int:
    return _LOOSENESS.get(action, 2) if isinstance(action, str) else 2


def _overruled(key: str, action: str, table: dict[str, Any]) -> bool:
    later = list(table)[list(table).index(key) + 1 :] if key in table else []
    return any(forms.may_overlap(key, other) and _looseness(table[other]) > _LOOSENESS[action] for other in later)


class _Neighbours(NamedTuple):
    """What bears on the keys of every rule with one capability and action."""

    our_looser: list[str]  # that are yet to be written
    their_stricter: dict[str, Any]
    looser: list[tuple[int, str]]  # in the table, with their places
    places: dict[str, int]


def _neighbours(rule: Rule, table: dict[str, Any], site: Site) -> _Neighbours:
    memo, kind = {} if site.memo is None else site.memo, (rule.capability, rule.action)
    if kind not in memo:
        siblings = [other for other in site.rules if other.capability == rule.capability]
        ours = {(key, other.action) for other in siblings for key in _own_spellings(other)}
        level = _LOOSENESS[rule.action]
        memo[kind] = _Neighbours(
            [key for key, action in ours if _LOOSENESS[action] > level and key not in table],
            {key: action for key, action in table.items() if _looseness(action) < level and (key, action) not in ours},
            [(place, key) for place, key in enumerate(table) if _looseness(table[key]) > level],
            {key: place for place, key in enumerate(table)},
        )
    found: _Neighbours = memo[kind]
    return found


def _placed(
    rule: Rule, parent: tuple[str, ...], keys: list[str], table: dict[str, Any], site: Site, note: str | None
) -> list[Entry]:
    """Our keys go last, where they must neither loosen a key of the user's nor be hidden behind its twin."""
    near, spelt = _neighbours(rule, table, site), []
    for key in keys:
        for other, action in near.their_stricter.items():
            if other not in ("*", key) and forms.may_overlap(key, other):
                raise Unsupported(f'the last key wins there, so it would loosen your own "{other}": "{action}"')
        twins = _respelt(key)
        taken = key in table and table[key] != rule.action
        later = (
            [*near.our_looser, *(other for at, other in near.looser if at > near.places[key])] if key in table else []
        )
        if rule.action == "deny" and (
            taken or twins[-1] in table or any(forms.may_overlap(key, each) for each in later)
        ):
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


def overridden(entry: Entry, layers: list[ConfigLayer]) -> str | None:
    """A later file is merged over ours, and an agent's own table is read after all of them."""
    tool, pattern = (*entry.keys[1:], "*")[:2]
    for where, table in _later_tables(layers):
        last = None
        for tools, rules in _table(table).items():
            for key, action in _table(rules).items() if forms.may_overlap(tool, tools) else ():
                if _looseness(action) > _looseness(entry.value) and forms.may_overlap(pattern, key):
                    last = f'"{tools}" in {where}'
                elif key in ("*", pattern) and tools in ("*", tool):
                    last = None
        if last:
            return last
    return None


def _later_tables(layers: list[ConfigLayer]) -> Iterator[tuple[str, Any]]:
    inline = _from_variable("OPENCODE_CONFIG_CONTENT")
    for name, settings, later in (*layers, ConfigLayer("OPENCODE_CONFIG_CONTENT", inline, True)):
        if name.endswith(".md"):
            yield name, _of_agent(settings)
            continue
        if later:
            yield name, settings.get("permission")
        for agent, its in (_table(settings.get("mode")) | _table(settings.get("agent"))).items():
            yield f'the agent "{agent}" in {name}', _of_agent(_table(its))
    yield "OPENCODE_PERMISSION", _from_variable("OPENCODE_PERMISSION")


def _of_agent(settings: dict[str, Any]) -> dict[str, Any]:
    """Its older `tools` table counts as permissions too."""
    names = {"write": "edit", "patch": "edit", "multiedit": "edit"}
    tools = {names.get(tool, tool): "allow" if on else "deny" for tool, on in _table(settings.get("tools")).items()}
    return tools | _table(settings.get("permission"))


def _from_variable(name: str) -> dict[str, Any]:
    try:
        return _table(json.loads(os.environ.get(name, "{}")))
    except ValueError:
        return {}


def read(settings: dict[str, Any]) -> Iterator[native.Reading]:
    capabilities = {tool: name for name, tool in _TOOLS.items()} | {"webfetch": "network_fetch"}
    for tool, rules in _table(settings.get("permission")).items():
        for key, action in _table(rules).items():
            text, action = f"{tool}: {key}", str(action)
            if action in _LOOSENESS and _overruled(key, action, _table(rules)):
                yield native.Reading(text, action, None, why="a later key makes exceptions, which other agents cannot")
            else:  # its place among the keys is part of its meaning
                yield native.reading(text, action, capabilities.get(tool), key, exact=False)
