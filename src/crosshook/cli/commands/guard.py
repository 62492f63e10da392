from __future__ import annotations

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from crosshook.cli.options import add_common, add_list, scope_of
from crosshook.cli.output import print_json, print_lines, print_table
from crosshook.config import Scope
from crosshook.runtime.decision import word_for

if TYPE_CHECKING:
    from crosshook.reports.guard_explaining import Explanation

_MAX_STEPS_SHOWN = 40


def add_guard_arguments(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(dest="action", metavar="ACTION", required=True)

    def action(name: str, about: str, example: str) -> argparse.ArgumentParser:
        return actions.add_parser(name, help=about, epilog=f"example:\n  crosshook guard {name} {example}")

    init = action("init", "wire the guard for you, or with --repo for a project", "--repo --agents claude_code")
    add_list(init, "--agents", "A", "all, or ids (default: those of crosshook.toml, or else those on this machine)")
    add_list(init, "--heads", "H", "any of: judgement (our rules; the default), risk (tirith), policy (cupcake)")
    init.add_argument("--repo", metavar="DIR", nargs="?", const="", help="wire a project (default: the enclosing repo)")
    init.add_argument("--user", action="store_true", help="your own config, for every project (the default)")
    init.add_argument("--json", action="store_true", help="print JSON")
    init.add_argument("--dry-run", action="store_true", help="show a diff, and write nothing")
    add_common(action("health", "prove that each head still denies a made-up bad call", "--json"))
    explain = action("explain", "show how a command is judged, without running it", "'git reset --hard'")
    explain.add_argument("text", metavar="CMD", help="the command, quoted as one argument")
    explain.add_argument("--shell", choices=("bash", "powershell", "cmd"), help="its language (default: the system's)")
    add_common(explain)


def run_guard(args: argparse.Namespace) -> int:
    return {"init": _init, "health": _health, "explain": _explain}[args.action](args)


def _init(args: argparse.Namespace) -> int:
    from crosshook.adapters.registry import select
    from crosshook.cli.syncing import print_wiring
    from crosshook.commands.guard import init
    from crosshook.commands.installing import listed_agents
    from crosshook.reports.guard_health import heads_of
    from crosshook.reports.status import rows

    if args.repo is None or args.user:
        args.user = True
        scope = scope_of(args)
    else:
        scope = Scope.project(args.repo or None)
    agents = args.agents or listed_agents(scope) or ["detected"]
    outcome = init(scope, agents, args.heads, dry_run=args.dry_run)
    if not args.dry_run:
        checks = heads_of(outcome.config, scope.project_in_use())
        outcome.findings.extend(check.problem for check in checks if check.problem)
    name = next(hook.name for hook in outcome.config.hooks if hook.builtin == "guard")
    print_wiring(outcome, sorted(rows(outcome, select(agents), name), key=lambda row: row.file is None), args)
    if not (args.json or args.dry_run or outcome.findings):
        print_lines([f"Settings go under [guard] in {scope.shown(scope.source)}. See what it stops:"])
        print("  crosshook guard explain 'git reset --hard'")
    return 1 if outcome.findings else 0


def _health(args: argparse.Namespace) -> int:
    from crosshook.reports.guard_health import health

    checks = health(scope_of(args))
    if args.json:
        print_json(checks)
    else:
        results = [f"failed: {check.problem}" if check.problem else "ok" for check in checks]
        print_table(("scope", "part", "result"), ((c.scope, c.part, r) for c, r in zip(checks, results, strict=True)))
    return 1 if any(check.problem for check in checks) else 0


def _explain(args: argparse.Namespace) -> int:
    from crosshook.reports.guard_explaining import explain

    scope = scope_of(args)
    cwd = Path.cwd() if Path.cwd().is_relative_to(scope.root) else scope.root
    explanation = explain(args.text, scope, cwd, args.shell)
    if args.json:
        print_json(explanation)
    else:
        _print_explanation(explanation)
    return 1 if explanation.verdict in ("deny", "ask") else 0


def _print_explanation(explanation: Explanation) -> None:
    from crosshook.reports.guard_explaining import RESTS_ON_STATE

    steps = explanation.steps[:_MAX_STEPS_SHOWN]
    if steps:
        print_table(("runs", "in", "through"), ((step.command[:200], step.directory, step.run_by) for step in steps))
        print(f"and {len(explanation.steps) - len(steps)} more\n" if explanation.steps != steps else "")
    for match in explanation.matches:
        print_lines([f"{match.rule} ({match.level})", f"  `{match.words}` {match.harm}", f"  instead: {match.instead}"])
    why = explanation.reason or ("" if explanation.matches else "no rule matches")
    print_lines([f"Verdict: {word_for(explanation.verdict)}" + (f" ({why})" if why else "")])
    print_lines([RESTS_ON_STATE] if explanation.rests_on_state else [])
    if not explanation.wired:
        print("The guard is not set up here. Run: crosshook guard init")
