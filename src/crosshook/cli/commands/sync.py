from __future__ import annotations

import argparse

from crosshook.cli.options import add_common, scope_of
from crosshook.cli.output import print_json, print_lines
from crosshook.cli.syncing import drift_lines, outcome_json, print_wiring
from crosshook.errors import CrosshookError
from crosshook.wiring import Outcome, sync
from crosshook.wiring.agents import reached


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--check", action="store_true", help="write nothing, and exit 1 if any file has drifted")
    parser.add_argument(
        "--bind", action="store_true", help="also wire, in your home, agents that skip a project's hooks"
    )
    add_common(parser, writes=True, user=True)


def run(args: argparse.Namespace) -> int:
    scope = scope_of(args)
    if args.check and args.bind:
        raise CrosshookError("bound entries belong to one machine, so --check leaves them out; use: crosshook doctor")
    outcome = sync(scope, dry_run=args.dry_run or args.check, bind=args.bind)
    if args.check:
        return _check(outcome, args)
    from crosshook.wiring.status import rows

    if outcome.config.raw is None and not outcome.changes:
        outcome.notes.append(f"There is no {scope.shown(scope.source)}. To start one: crosshook install --help")
    listed = {each for hook in outcome.config.hooks for each in hook.agents}
    print_wiring(outcome, rows(outcome, [each.id for each in reached(listed, scope)]), args)
    return 1 if outcome.findings else 0


def _check(outcome: Outcome, args: argparse.Namespace) -> int:
    if args.json:
        print_json({"in_sync": not outcome.changes, **outcome_json(outcome, dry_run=True)})
    elif outcome.changes:
        print_lines([*drift_lines(outcome), f"To mend that: crosshook sync{' --user' * args.user}"])
    else:
        print_lines(["Everything is in sync.", *outcome.notes, *outcome.findings])
    return 1 if outcome.changes else 0
