"""Takes agents' own permission rules into crosshook.toml. The originals stay, and an allow stays with its agent."""

from crosshook.adapters.registry import agent, select
from crosshook.commands.adopting.draft import Draft
from crosshook.commands.installing import add_hook, hook_agents
from crosshook.commands.permissions import BACKSTOP
from crosshook.config.patterns import first_slip
from crosshook.outputs.permissions.claims import preview_in
from crosshook.outputs.permissions.own_rules import own_rules, rule_files
from crosshook.outputs.permissions.rendering import parse_rules
from crosshook.runtime.rules.permissions import Rule


def import_permissions(draft: Draft) -> None:
    table = draft.editor.data.get("permissions", {})
    known = set(parse_rules(text for group in (table, *table.get("group", ())) for text in group.get("rules", ())))
    found = _found(draft)
    _report_differences(draft, found)
    new = {rule: owners for rule, owners in found.items() if rule not in known}
    stops = [rule for rule in new if rule.action != "allow"]
    holding: dict[Rule, list[str]] = {rule: [] for rule in new}
    hooked = []
    for agent_id in dict.fromkeys([*select(draft.targets), *(each for owners in new.values() for each in owners)]):
        is_target = agent_id in select(draft.targets)
        rules = [rule for rule in new if (is_target if rule in stops else agent_id in new[rule])]
        backstop = agent(agent_id).has_hooks
        for one in preview_in(draft.editor.config, rules, [agent_id], backstop=backstop)[0].placements if rules else ():
            holding[one.rule] += [agent_id] if one.represented else []
            hooked += [agent_id] if one.backstop and not one.native else []
    groups: dict[tuple[str, ...], list[str]] = {}
    for rule, agents in holding.items():
        if agents:
            groups.setdefault(tuple(agents), []).append(str(rule))
            draft.taken["permission rule"] += 1
    for listed, texts in groups.items():
        _add_group(draft, list(listed), texts)
    if hooked:
        add_hook(draft.editor, hook_agents(hooked).listed, {"command": BACKSTOP})
    _report_gaps(draft, {rule: holding[rule] + new[rule] for rule in stops})


def _found(draft: Draft) -> dict[Rule, list[str]]:
    found: dict[Rule, list[str]] = {}
    for owner in draft.owners:
        for path in rule_files(owner, draft.scope.root):
            with draft.reading(path):
                readings = own_rules(owner, path, draft.sources.theirs)
                for one in readings if readings and draft.is_shared(path, "its permission rules") else ():
                    if one.rule and (slip := first_slip({"permissions": {"rules": [str(one.rule)]}})):
                        draft.leave(path, f"{one.action} {one.text}", slip[1].partition(": ")[2])
                    elif one.rule and (one.exact or one.action != "allow"):
                        found.setdefault(one.rule, []).append(owner.id)
                    else:
                        why = "in any other form it would allow more" if one.rule else one.why
                        draft.leave(path, f"{one.action} {one.text}", why)
    return {rule: list(dict.fromkeys(owners)) for rule, owners in found.items()}


def _add_group(draft: Draft, agents: list[str], texts: list[str]) -> None:
    """An allow names its agent even where the default would do, so that a longer default does not widen it."""
    stops = [text for text in texts if not text.startswith("allow:")]
    allows = [text for text in texts if text not in stops]
    every = set(agents) == set(select(draft.targets))
    for key, rules in ((draft.agents_key(None if every else agents), stops), ({"agents": agents}, allows)):
        if rules and not key and "permissions" not in draft.editor.data:
            draft.editor.set(("permissions",), {"rules": rules})
        elif rules:
            draft.editor.append(("permissions", "group"), {**key, "rules": rules})
    if allows:
        draft.notes.append(f"Allow rules stay with {', '.join(agents)}. To widen them, add to their group's agents.")


def _report_differences(draft: Draft, found: dict[Rule, list[str]]) -> None:
    by_subject: dict[tuple[str, str | None], list[Rule]] = {}
    for rule in found:
        by_subject.setdefault((rule.capability, rule.pattern), []).append(rule)
    for rules in by_subject.values():
        if len({tuple(found[rule]) for rule in rules}) > 1:
            said = "; ".join(f"{', '.join(found[rule])} has {rule}" for rule in rules)
            draft.notes.append(f"The agents differ, and the strictest rule wins: {said}.")


def _report_gaps(draft: Draft, holding: dict[Rule, list[str]]) -> None:
    gaps: dict[str, list[str]] = {}
    for rule, agents in holding.items():
        gaps.setdefault(", ".join(each for each in select(draft.targets) if each not in agents), []).append(str(rule))
    draft.notes.extend(f"These cannot hold on {where}: {', '.join(rules)}." for where, rules in gaps.items() if where)
