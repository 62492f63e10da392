from __future__ import annotations

import argparse
from typing import Any

from crosshook.cli.options import add_common, add_list, scope_of
from crosshook.cli.output import print_json, print_lines
from crosshook.cli.syncing import outcome_json, print_outcome
from crosshook.config import Scope, load
from crosshook.errors import CrosshookError
from crosshook.permissions import AgentRules, configured, preview, remove_rules, write_rules
from crosshook.wiring import Outcome
from crosshook.wiring.agents import select
from crosshook.wiring.status import rows


def add_arguments(parser: argparse.ArgumentParser) -> None:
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
    parser.add_argument("--backstop", action="store_true", help="also apply deny and ask rules in our own hook")
    add_common(parser, writes=True, user=True)


def run(args: argparse.Namespace) -> int:
    scope, asked = scope_of(args), select(args.agents or "all")
    outcome = None
    if args.remove:
        outcome = remove_rules(args.rule, args.agents or "all", scope=scope, dry_run=args.dry_run)
    elif args.write or args.dry_run or (args.backstop and not args.rule):
        dry_run = args.dry_run = args.dry_run or not args.write
        outcome = write_rules(args.rule, args.agents or None, scope=scope, backstop=args.backstop, dry_run=dry_run)
    if args.rule and not outcome:
        found = preview(args.rule, args.agents or "all", scope=scope, backstop=args.backstop)
    else:
        found = [each for each in configured(outcome.config if outcome else load(scope)) if each.agent in asked]
    if not found and not outcome:
        raise CrosshookError("there are no rules yet. Give one, such as: --rule 'deny:shell:curl *'")
    found = [_with_steps(each, outcome) for each in found] if outcome else found
    missing = sum(not placement.represented for each in found for placement in each.placements)
    if args.json:
        written = outcome_json(outcome, args.dry_run) if outcome else {"written": False}
        print_json({"agents": [_plain(each, scope) for each in found], **written})
    else:
        _print(found, scope, outcome, args.dry_run, missing)
    return 1 if missing and not args.remove else 0


def _with_steps(found: AgentRules, outcome: Outcome) -> AgentRules:
    """Adds what is left to do before the backstop runs."""
    if not any(placement.backstop for placement in found.placements):
        return found
    name = next(hook.name for hook in outcome.config.hooks if hook.builtin == "permissions")
    [row] = rows(outcome, [found.agent], name)
    steps = "; ".join(filter(None, [row.limit and f"{row.limit} until crosshook sync --bind", *row.steps]))
    return found._replace(notes=(*found.notes, f"Backstop: {steps}.")) if steps else found


def _plain(found: AgentRules, scope: Scope) -> dict[str, Any]:
    fields = ("how", "native", "backstop", "reason", "note")
    rules = [{"rule": str(each.rule), **{name: getattr(each, name) for name in fields}} for each in found.placements]
    fragment = found.fragment() or None
    file = scope.shown(found.file) if found.file and fragment else None
    return {"agent": found.agent, "file": file, "fragment": fragment, "rules": rules, "notes": found.notes}


def _print(found: list[AgentRules], scope: Scope, outcome: Outcome | None, dry_run: bool, missing: int) -> None:
    for each in found:
        plain = _plain(each, scope)
        print_lines([f"{each.agent}  {plain['file'] or ''}".rstrip()])
        for one in each.placements:
            remark = one.note or one.reason
            line = f"  {one.how:<17}  {one.rule}" + (f"  ({remark})" if remark else "")
            print_lines([line.replace("\n", "\\n")])
        print_lines(f"  {note}" for note in each.notes)
        if not outcome:
            print_lines(f"    {line}".rstrip() for line in (plain["fragment"] or "").splitlines())
        print()
    if outcome:
        print_outcome(outcome._replace(findings=[]), dry_run)
    if missing:
        print(f"Unrepresentable: {missing} of the {sum(len(each.placements) for each in found)} lines above.")
