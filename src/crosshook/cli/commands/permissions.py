import argparse
from collections.abc import Sequence
from typing import Any

from crosshook.adapters.registry import agent, select
from crosshook.cli.options import add_common, add_list, scope_of
from crosshook.cli.output import print_json, print_lines, print_table, print_verbatim
from crosshook.cli.syncing import print_result, result_json
from crosshook.commands.installing import listed_agents
from crosshook.commands.permissions import remove_rules, write_rules
from crosshook.config import Scope, load, resolve
from crosshook.outputs.permissions.claims import configured, preview
from crosshook.outputs.permissions.rendering import AgentRules
from crosshook.outputs.sync import SyncResult
from crosshook.reports.status import rows


def add_permissions_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--rule",
        action="append",
        default=[],
        metavar="R",
        help="allow|ask|deny:shell|file_read|file_write|network_fetch|mcp[:PATTERN], such as 'deny:shell:curl *'",
    )
    add_list(parser, "--agents", "A", "all (the default), detected, or ids")
    change = parser.add_mutually_exclusive_group()
    change.add_argument("--write", action="store_true", help="add the rules to crosshook.toml and the agents' files")
    change.add_argument("--remove", action="store_true", help="take these rules out, or with no --rule all of ours")
    change.add_argument(
        "--list", action="store_true", help="show each agent's permission model (the default while there are no rules)"
    )
    parser.add_argument("--backstop", action="store_true", help="also apply deny and ask rules in our own hook")
    add_common(parser, writes=True, user=True)


def run_permissions(args: argparse.Namespace) -> int:
    scope = scope_of(args)
    asked = select(args.agents or listed_agents(scope) or "all")
    if args.list:
        return _list_models(select(args.agents or "all"), scope, args.json)
    outcome = None
    if args.remove:
        outcome = remove_rules(args.rule, args.agents or "all", scope=scope, dry_run=args.dry_run)
    elif args.write or args.dry_run or (args.backstop and not args.rule):
        dry_run = args.dry_run = args.dry_run or not args.write
        outcome = write_rules(args.rule, args.agents or None, scope=scope, backstop=args.backstop, dry_run=dry_run)
    if args.rule and not outcome:
        found = preview(args.rule, asked, scope=scope, backstop=args.backstop)
    else:
        found = [each for each in configured(outcome.config if outcome else load(scope)) if each.agent in asked]
    if not found and not outcome:
        return _list_models(asked, scope, args.json)
    found = [_with_steps(each, outcome) for each in found] if outcome else found
    missing = sum(not placement.represented for each in found for placement in each.placements)
    if args.json:
        written = result_json(outcome, args.dry_run) if outcome else {"written": False}
        print_json({"agents": [_plain(each, scope) for each in found], **written})
    else:
        _print(found, scope, outcome, args.dry_run, missing)
    return 1 if missing and not args.remove else 0


def _list_models(agents: Sequence[str], scope: Scope, as_json: bool) -> int:
    facts = {name: agent(name).facts("permissions") for name in agents}
    files = {name: ([] if scope.user else each.get("project")) or each.get("user") for name, each in facts.items()}
    if as_json:
        keys = ("model", "basis", "can", "why", "note")
        print_json(
            [{"agent": name, "files": files[name] or [], **{k: facts[name].get(k) for k in keys}} for name in agents]
        )
        return 0
    rows = []
    for name, each in facts.items():
        subjects: dict[str, list[str]] = {}
        for subject, actions in each.get("can", {}).items():
            subjects.setdefault("/".join(actions), []).append(subject)
        said = "; ".join(f"{actions}: {', '.join(names)}" for actions, names in subjects.items() if actions)
        rows.append((name, (files[name] or ["-"])[0], said or f"{each['model']}: {each.get('why')}"))
    print_table(("agent", "file", "its own rules can say"), rows)
    print("\nTo see a rule in each agent's form: crosshook permissions --rule 'deny:shell:curl *'")
    return 0


def _with_steps(found: AgentRules, outcome: SyncResult) -> AgentRules:
    """Adds what is left to do before the backstop runs."""
    if not any(placement.backstop for placement in found.placements):
        return found
    hooks = [*outcome.config.hooks, *(hook for hook, _ in resolve(outcome.config).hooks)]  # a pack brings its own
    name = next((hook.name for hook in hooks if hook.builtin == "permissions"), None)
    [row] = rows(outcome, [found.agent], name)
    steps = "; ".join(filter(None, [row.limit, *row.steps]))
    return found._replace(notes=(*found.notes, f"Backstop: {steps}.")) if steps else found


def _plain(found: AgentRules, scope: Scope) -> dict[str, Any]:
    fields = ("how", "native", "backstop", "reason", "note")
    rules = [{"rule": str(each.rule), **{name: getattr(each, name) for name in fields}} for each in found.placements]
    fragment = found.fragment() or None
    file = scope.shown(found.file) if found.file and fragment else None
    return {"agent": found.agent, "file": file, "fragment": fragment, "rules": rules, "notes": found.notes}


def _print(found: list[AgentRules], scope: Scope, outcome: SyncResult | None, dry_run: bool, missing: int) -> None:
    for each in found:
        plain = _plain(each, scope)
        print_lines([f"{each.agent}  {plain['file'] or ''}".rstrip()])
        for one in each.placements:
            remark = one.reason if one.overridden else one.note or one.reason
            line = f"  {one.how:<17}  {one.rule}" + (f"  ({remark})" if remark else "")
            print_lines([line.replace("\n", "\\n")])
        print_lines(f"  {note}" for note in each.notes)
        if not outcome:
            print_verbatim(f"    {line}".rstrip() for line in (plain["fragment"] or "").splitlines())
        print()
    if outcome:
        print_result(outcome._replace(findings=[]), dry_run)
    if missing:
        placements = [one for each in found for one in each.placements]
        what = "Not in force" if any(one.overridden for one in placements) else "Unrepresentable"
        print(f"{what}: {missing} of the {len(placements)} lines above.")
