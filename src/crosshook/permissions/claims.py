"""Renders rules for a scope: against the agents' present files, and with the backstop that is wired."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterable
from pathlib import Path

from crosshook.config import Config, Scope, load
from crosshook.config.hooks import ALL
from crosshook.editing import read_data
from crosshook.permissions.rendering import AgentRules, parse_rules, render
from crosshook.runtime.builtins.permissions.rules import Rule
from crosshook.runtime.dialect import agent_ids
from crosshook.runtime.event import KINDS, PRE_TOOL
from crosshook.runtime.grades import can_block
from crosshook.wiring import Contribution
from crosshook.wiring.agents import Agent, agent, choose, listed_at, reached, select

# The kinds of tool that a capability is used through. The hook must hear of them all.
_KINDS = {
    "shell": {"shell"},
    "file_read": {"read", "search", "shell"},
    "file_write": {"write", "edit", "shell"},
    "network_fetch": {"fetch", "shell"},
    "mcp": {"mcp"},
}


def contribute(config: Config) -> Contribution:
    rendered = configured(config)
    missing: dict[Rule, list[str]] = {}
    for each in rendered:
        for placement in each.placements:
            if not placement.represented:
                missing.setdefault(placement.rule, []).append(each.agent)
    findings = [
        f"{rule} does not hold on {', '.join(agents)}. To see why: crosshook permissions"
        for rule, agents in missing.items()
    ]
    return Contribution([claim for each in rendered for claim in each.claims()], notes=[], findings=findings)


def configured(config: Config) -> list[AgentRules]:
    """What becomes of the rules in crosshook.toml, for each agent that has any."""
    table = config.data.get("permissions", {})
    routes: list[tuple[str | int, ...]] = [
        ("permissions", "group", index) for index in range(len(table.get("group", ())))
    ]
    wanted: dict[str, list[Rule]] = {}
    for route, group in zip([("permissions",), *routes], [table, *table.get("group", ())], strict=True):
        rules = []
        for index, text in enumerate(group.get("rules", ())):
            with config.blaming((*route, "rules", index)):
                rules += parse_rules([text])
        for agent_id in listed_at(config, route, group):
            wanted.setdefault(agent_id, []).extend(rules)
    heard = _heard(config)
    return [
        _rendered(agent(each), wanted[each], config.scope, heard.get(each, set()))
        for each in agent_ids()
        if wanted.get(each)
    ]


def preview(
    rules: Iterable[str | Rule],
    agents: str | Iterable[str] = ALL,
    *,
    scope: Scope | None = None,
    backstop: bool = False,
) -> list[AgentRules]:
    """What would become of these rules. Writes nothing."""
    config = load(scope or Scope.project())
    parsed = parse_rules(rules)
    heard = _heard(config) | {each.id: set(KINDS) for each in reached(choose(agents), config.scope) if backstop}
    return [_rendered(agent(each), parsed, config.scope, heard.get(each, set())) for each in select(agents)]


def _heard(config: Config) -> dict[str, set[str]]:
    """The kinds of tool that the backstop is wired for, by agent."""
    heard: dict[str, set[str]] = {}
    for hook in config.hooks:
        if hook.builtin == "permissions" and PRE_TOOL in hook.events:
            for each in reached(hook.agents, config.scope):
                heard.setdefault(each.id, set()).update(hook.tools or KINDS)
    return heard


def _rendered(each: Agent, rules: list[Rule], scope: Scope, heard: set[str]) -> AgentRules:
    facts = each.facts("permissions")
    file = _file(each, scope)
    settings = read_data(file) if file and facts.get("ordered") else None
    able = _judgeable(each)
    covered = [name for name in able if _KINDS[name] <= heard]
    settings = settings if isinstance(settings, dict) else None
    found = render(each.id, rules, user=scope.user, file=file, settings=settings, backstop=covered)
    hint = f"; --backstop covers it{' once it is named in --agents' * (each.home_only and not scope.user)}"
    placements = [
        one._replace(reason=f"{one.reason}{hint}")
        if not one.represented and one.rule.action != "allow" and one.rule.capability in able
        else one
        for one in found.placements
    ]
    return found._replace(placements=tuple(placements))


def _judgeable(each: Agent) -> list[str]:
    """The capabilities whose every use reaches a hook that can block."""
    if not can_block(each.id, PRE_TOOL):
        return []
    return [name for name in _KINDS if name not in each.facts("permissions").get("backstop_misses", ())]


def _file(each: Agent, scope: Scope) -> Path | None:
    """The first of its files that exists, or else the last."""
    facts = each.facts("permissions")
    if scope.user:
        paths = [each.home_path(name) for name in facts.get(f"user_{sys.platform}", facts.get("user", ()))]
    else:
        paths = [scope.root / name for name in facts.get("project", ())]
    return next(filter(os.path.lexists, paths), paths[-1]) if paths else None
