"""Adds rules to crosshook.toml and takes them out, then syncs."""

from collections.abc import Iterable
from typing import Any

from crosshook.adapters.registry import agent, select
from crosshook.commands.installing import add_hook, hook_agents, remove_hooks
from crosshook.config import ConfigEditor, Scope
from crosshook.config.checking import Route
from crosshook.config.hooks import ALL
from crosshook.config.patterns import permission_groups
from crosshook.outputs.permissions.rendering import parse_rules
from crosshook.outputs.sync import SyncResult, sync
from crosshook.outputs.sync.binding import Cover
from crosshook.runtime.errors import CrosshookError
from crosshook.runtime.rules.permissions import Rule, parse_rule

BACKSTOP = "builtin:permissions"

_TABLE = ("permissions",)


def write_rules(
    rules: Iterable[str | Rule] = (),
    agents: str | Iterable[str] | None = None,
    *,
    scope: Scope | None = None,
    backstop: bool = False,
    dry_run: bool = False,
) -> SyncResult:
    """Adds rules for these agents: by default those that `[permissions]` names, or the file. Earlier rules stay."""
    scope = scope or Scope.project()
    parsed = parse_rules(rules)
    selected = None if agents is None else select(agents).required()
    chosen = None if selected is None else selected.listed

    def edit(editor: ConfigEditor) -> None:
        if parsed:
            _add(editor, parsed, chosen)
        elif not any(group.get("rules") for _, group in _groups(editor)):
            raise CrosshookError("there is no rule to write. Give one, such as: --rule 'deny:shell:curl *'")
        ruled = chosen or [each for _, group in _groups(editor) for each in select(editor.agents_of(group)).listed]
        hooked = [each for each in ruled if each == ALL or agent(each).has_hooks]
        if backstop and hooked:
            add_hook(editor, hooked, {"command": BACKSTOP})

    return sync(scope, edit, dry_run=dry_run, cover=Cover(hook_agents(selected).to_bind if selected else ()))


def remove_rules(
    rules: Iterable[str | Rule] = (),
    agents: str | Iterable[str] = ALL,
    *,
    scope: Scope | None = None,
    dry_run: bool = False,
) -> SyncResult:
    """Takes these rules, or every rule, off these agents. The backstop goes with the last rule."""
    parsed, leaving = set(parse_rules(rules)), select(agents)

    def edit(editor: ConfigEditor) -> None:
        unseen = set(parsed)
        kept: list[tuple[list[Rule], list[str]]] = []
        for route, group in reversed(_groups(editor)):
            listed = list(select(editor.config.agents_at(route, group)))
            staying = [each for each in listed if each not in leaving]
            held = [_or_none(text) for text in group.get("rules", ())] if staying != listed else []
            going = {index: rule for index, rule in enumerate(held) if not parsed or rule in parsed}
            unseen -= set(going.values())
            editor.remove_items((*route, "rules"), going)
            if going and staying:
                kept.append(([rule for rule in going.values() if rule], staying))
            if not editor.get((*route, "rules")) and not editor.get((*route, "group")):
                editor.remove(route)
        if unseen:
            raise CrosshookError(f"crosshook.toml gives those agents no rule {min(map(str, unseen))}")
        for group_rules, staying in kept:
            _add(editor, group_rules, staying)
        _unhook_the_ruleless(editor, leaving)

    return sync(scope or Scope.project(), edit, dry_run=dry_run)


def _unhook_the_ruleless(editor: ConfigEditor, leaving: Iterable[str]) -> None:
    ruled = {each for _, group in _groups(editor) if group.get("rules") for each in select(editor.agents_of(group))}
    for hook in editor.config.hooks:
        if hook.command == BACKSTOP:
            remove_hooks(editor, [each for each in leaving if each not in ruled] if ruled else [ALL], hook.name)


def _or_none(text: str) -> Rule | None:
    try:
        return parse_rule(text)
    except ValueError:
        return None


def _groups(editor: ConfigEditor) -> list[tuple[Route, dict[str, Any]]]:
    table = editor.get(_TABLE)
    return [] if table is None else permission_groups(table)


def _add(editor: ConfigEditor, rules: list[Rule], agents: list[str] | None) -> None:
    """Rules for other agents than the table's get a group of their own, so that no rule spreads unasked."""
    texts = [str(rule) for rule in rules]
    for route, group in _groups(editor):
        if agents is None or set(select(agents)) == set(select(editor.agents_of(group))):
            held = {_or_none(text) for text in group.get("rules", ())}
            editor.extend((*route, "rules"), [str(rule) for rule in rules if rule not in held])  # type: ignore[arg-type]
            return
    is_default = agents is None or set(select(agents)) == set(select(editor.agents_of({})))
    new = {"rules": texts} if is_default else {"agents": agents, "rules": texts}
    if editor.get(_TABLE) is None:
        editor.set(_TABLE, new)
    else:
        editor.append((*_TABLE, "group"), new)
