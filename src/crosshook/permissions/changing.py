"""Adds rules to crosshook.toml and takes them out, then syncs."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from crosshook.config import Scope, Source
from crosshook.config.checking import Route
from crosshook.config.hooks import ALL
from crosshook.errors import CrosshookError
from crosshook.permissions.rendering import parse_rules
from crosshook.runtime.builtins.permissions.rules import Rule, parse_rule
from crosshook.wiring import Outcome, sync
from crosshook.wiring.agents import agent, choose, choose_some, hookable, listed_at, named, select, to_bind
from crosshook.wiring.installing import add_hook, remove_hooks

BACKSTOP = "builtin:permissions"

_TABLE = ("permissions",)


def write_rules(
    rules: Iterable[str | Rule] = (),
    agents: str | Iterable[str] | None = None,
    *,
    scope: Scope | None = None,
    backstop: bool = False,
    dry_run: bool = False,
) -> Outcome:
    """Adds rules for these agents: by default those that `[permissions]` names, or all. Earlier rules stay."""
    scope = scope or Scope.project()
    parsed = parse_rules(rules)
    words = None if agents is None else named(agents)
    chosen = None if words is None else choose_some(words)

    def edit(source: Source) -> None:
        if parsed:
            _add(source, parsed, chosen)
        elif not any(group.get("rules") for _, group in _groups(source)):
            raise CrosshookError("there is no rule to write. Give one, such as: --rule 'deny:shell:curl *'")
        ruled = chosen or [each for _, group in _groups(source) for each in choose(group.get("agents", ALL))]
        hooked = [each for each in ruled if each == ALL or agent(each).has_hooks]
        if backstop and hooked:
            add_hook(source, hooked, {"command": BACKSTOP})

    bind = to_bind(hookable(words, scope), scope) if backstop and words else []
    return sync(scope, edit, dry_run=dry_run, bind=bind)


def remove_rules(
    rules: Iterable[str | Rule] = (),
    agents: str | Iterable[str] = ALL,
    *,
    scope: Scope | None = None,
    dry_run: bool = False,
) -> Outcome:
    """Takes these rules, or every rule, off these agents. The backstop goes with the last rule."""
    parsed, leaving = parse_rules(rules), select(agents)

    def edit(source: Source) -> None:
        unseen = set(parsed)
        kept: list[tuple[list[Rule], list[str]]] = []
        for route, group in reversed(_groups(source)):
            listed = listed_at(source.config, route, group)
            staying = [each for each in listed if each not in leaving]
            held = [_or_none(text) for text in group.get("rules", ())] if staying != listed else []
            going = {index: rule for index, rule in enumerate(held) if not parsed or rule in parsed}
            unseen -= set(going.values())
            for index in reversed(going):
                source.remove((*route, "rules", index))
            if going and staying:
                kept.append(([rule for rule in going.values() if rule], staying))
            if not source.get((*route, "rules")) and not source.get((*route, "group")):
                source.remove(route)
        if unseen:
            raise CrosshookError(f"crosshook.toml gives those agents no rule {min(map(str, unseen))}")
        for group_rules, staying in kept:
            _add(source, group_rules, staying)
        _unhook_the_ruleless(source, leaving)

    return sync(scope or Scope.project(), edit, dry_run=dry_run)


def _unhook_the_ruleless(source: Source, leaving: list[str]) -> None:
    ruled = {each for _, group in _groups(source) if group.get("rules") for each in select(group.get("agents", ALL))}
    for hook in source.config.hooks:
        if hook.command == BACKSTOP:
            remove_hooks(source, [each for each in leaving if each not in ruled] if ruled else [ALL], hook.name)


def _or_none(text: str) -> Rule | None:
    try:
        return parse_rule(text)
    except ValueError:
        return None


def _groups(source: Source) -> list[tuple[Route, dict[str, Any]]]:
    table = source.get(_TABLE)
    groups = [((*_TABLE, "group", index), group) for index, group in enumerate(source.get((*_TABLE, "group"), ()))]
    return [] if table is None else [(_TABLE, table), *groups]


def _add(source: Source, rules: list[Rule], agents: list[str] | None) -> None:
    """Rules for other agents than the table's get a group of their own, so that no rule spreads unasked."""
    texts = [str(rule) for rule in rules]
    for route, group in _groups(source):
        if agents is None or set(select(agents)) == set(select(group.get("agents", ALL))):
            held = [_or_none(text) for text in group.get("rules", ())]
            for rule in rules:
                if rule not in held:
                    source.append((*route, "rules"), str(rule))  # type: ignore[arg-type]
            return
    new = {"rules": texts} if agents is None or ALL in agents else {"agents": agents, "rules": texts}
    if source.get(_TABLE) is None:
        source.set(_TABLE, new)
    else:
        source.append((*_TABLE, "group"), new)
