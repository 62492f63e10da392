"""Renders rules for a scope: against the agents' present files, and with the backstop that is wired."""

import os
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

from crosshook.adapters.registry import Agent, agent, select
from crosshook.config import Config, Scope, load, resolve
from crosshook.config.hooks import ALL
from crosshook.config.imports.rules import own_rules
from crosshook.config.model import FOLDER, IMPORT, PROJECT, USER
from crosshook.config.patterns import permission_groups
from crosshook.config.scope import has_lost_its_ledger
from crosshook.config.sources import originals_in
from crosshook.config.tables import checked_rules
from crosshook.editing import read_data
from crosshook.editing.claims import Contribution
from crosshook.editing.originals import Originals
from crosshook.outputs.permissions.own_rules import with_overrides
from crosshook.outputs.permissions.rendering import PARTLY, AgentRules, Placement, parse_rules, render
from crosshook.runtime.codec.dialect import agent_ids
from crosshook.runtime.event import KINDS, PRE_TOOL
from crosshook.runtime.grades import can_block
from crosshook.runtime.rules.permissions import Rule

_MOST_NAMED = 5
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
    layers = resolve(config).layers
    asked = {rule for layer in layers if layer.kind != IMPORT for _, rules in _groups(layer.config) for rule in rules}
    findings = list(_shortfalls({rule: agents for rule, agents in missing.items() if rule in asked}))
    theirs = originals_in(config.scope)
    claims = [claim for each in rendered for claim in _without_their_own(each, config.scope, theirs).claims()]
    notes = [
        f"{layer.shown}: only deny and ask permissions hold in a package. To allow, write a [[rule]] that approves."
        for layer in layers
        if layer.kind == FOLDER and any(rule.action == "allow" for _, rules in _groups(layer.config) for rule in rules)
    ]
    notes += _shortfalls({rule: agents for rule, agents in missing.items() if rule not in asked})
    partly = {
        one.rule for each in rendered for one in each.placements if PARTLY in (one.note or "") and not one.backstop
    }
    notes += [
        f"Some agents' own rules cannot hold all that {rule} may mean. To see which: crosshook permissions"
        for rule in sorted(partly, key=str)
    ]
    return Contribution(claims, notes, findings)


def _without_their_own(rules: AgentRules, scope: Scope, theirs: Originals) -> AgentRules:
    """A rule that the user's file already says, in whatever spelling, is not written beside it."""
    if scope.user or rules.file is None or not rules.file.exists():
        return rules
    if has_lost_its_ledger(scope):
        return rules  # with the ledger lost, our own would pass for theirs
    said = {one.rule for one in own_rules(rules.agent, rules.file, theirs) if one.exact}
    return rules._replace(placements=tuple(one for one in rules.placements if one.rule not in said))


def _shortfalls(missing: dict[Rule, list[str]]) -> Iterator[str]:
    """One sentence for the rules that miss the same agents."""
    alike: dict[str, list[str]] = {}
    for rule, agents in missing.items():
        alike.setdefault(", ".join(agents), []).append(str(rule))
    for where, rules in alike.items():
        more = f" and {len(rules) - _MOST_NAMED:,} more" if len(rules) > _MOST_NAMED else ""
        verb = "does" if len(rules) == 1 else "do"
        yield f"{', '.join(rules[:_MOST_NAMED])}{more} {verb} not hold on {where}. To see why: crosshook permissions"


def configured(config: Config) -> list[AgentRules]:
    """What becomes of the rules in crosshook.toml, for each agent that has any."""
    wanted: dict[str, list[Rule]] = {}
    backed: dict[Rule, bool] = {}  # whether only its layer's own backstop can hold it
    own: set[Rule] = set()
    for layer in resolve(config).layers:
        spared = {each for hook in layer.config.hooks if layer.kind == IMPORT for each in hook.not_in}
        excepted = layer.config.data.get("permissions", {}).get("exceptions", {})
        for agents, rules in _groups(layer.config):
            own.update(rules if layer.kind in (PROJECT, USER) else ())
            backed |= {rule: backed.get(rule, True) and str(rule) in excepted for rule in rules}
            # An agent's own file cannot hold a rule to one package, or only observe it.
            for agent_id in () if layer.kind == FOLDER or layer.observes else set(agents) - spared:
                wanted.setdefault(agent_id, []).extend(rules)
    backed = {rule: alone for rule, alone in backed.items() if rule not in own and rule.action != "allow"}
    heard = _heard(config)
    return [
        _with_layers_backstop(_rendered(agent(each), wanted[each], config.scope, heard.get(each, set())), backed)
        for each in agent_ids()
        if wanted.get(each)
    ]


def _groups(config: Config) -> Iterator[tuple[list[str], list[Rule]]]:
    for route, group in permission_groups(config.data.get("permissions", {})):
        rules = checked_rules(config, route, group)
        yield list(select(config.agents_at(route, group))), rules


def _with_layers_backstop(found: AgentRules, backed: dict[Rule, bool]) -> AgentRules:
    """The deny and ask rules of a pack or an import always have one."""
    able = _judgeable(agent(found.agent)) if backed and agent(found.agent).has_hooks else []

    def placed(one: Placement) -> Placement:
        if backed.get(one.rule):
            one = one._replace(entries=(), reason="its own rules cannot hold the exceptions")
        return one._replace(backstop=True) if one.rule in backed and one.rule.capability in able else one

    return found._replace(placements=tuple(map(placed, found.placements)))


def preview(
    rules: Iterable[str | Rule],
    agents: str | Iterable[str] = ALL,
    *,
    scope: Scope | None = None,
    backstop: bool = False,
) -> list[AgentRules]:
    """What would become of these rules. Writes nothing."""
    return preview_in(load(scope or Scope.project()), rules, agents, backstop=backstop)


def preview_in(
    config: Config, rules: Iterable[str | Rule], agents: str | Iterable[str], *, backstop: bool
) -> list[AgentRules]:
    parsed = parse_rules(rules)
    heard = _heard(config) | {each.id: set(KINDS) for each in select(agents).hooked() if backstop}
    return [_rendered(agent(each), parsed, config.scope, heard.get(each, set())) for each in select(agents)]


def _heard(config: Config) -> dict[str, set[str]]:
    """The kinds of tool that the backstop is wired for, by agent."""
    heard: dict[str, set[str]] = {}
    for hook in config.hooks:
        if hook.builtin == "permissions" and PRE_TOOL in hook.events:
            for each in select(hook.agents).hooked():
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
    placements = [
        one._replace(reason=f"{one.reason}; --backstop covers it")
        if not one.represented and one.rule.action != "allow" and one.rule.capability in able
        else one
        for one in with_overrides(each, scope, found)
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
        own = {"darwin": facts.get("user_darwin"), "win32": facts.get("user_win32")}.get(sys.platform)
        paths = [each.home_path(name) for name in own or facts.get("user", ())]
    else:
        paths = [scope.root / name for name in facts.get("project", ())]
    return next(filter(os.path.lexists, paths), paths[-1]) if paths else None
