"""`status` and `doctor`."""

import argparse
import textwrap
from dataclasses import asdict
from pathlib import Path

from crosshook import doctor
from crosshook.cli.options import add_common, scope_of
from crosshook.cli.output import print_json, print_lines, print_table
from crosshook.cli.syncing import print_agents
from crosshook.config import Scope
from crosshook.reports.confinement import Confinement
from crosshook.reports.every_repo import every_repo
from crosshook.reports.overview import Overview, overview
from crosshook.reports.status import IN_CLONES, NOT_IN_FORCE, Row, headline
from crosshook.runtime.errors import CrosshookError


def add_status_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--all-repos", action="store_true", help="a row for each repo that has run a hook here")
    add_common(parser, user=True)


def run_status(args: argparse.Namespace) -> int:
    if args.all_repos:
        return _all_repos(args)
    scope = scope_of(args)
    seen = overview(None if scope.user else scope, scope.root if args.repo else Path.cwd())
    if args.json:
        print_json({"ok": seen.ok, **asdict(seen)})
    else:
        _print(seen)
    return 0 if seen.ok else 1


def _all_repos(args: argparse.Namespace) -> int:
    if args.repo is not None or args.user:
        raise CrosshookError("--all-repos covers every repo, so it takes no --repo or --user")
    repos, shown = every_repo(), Scope.home().shown
    ok = all(each.ok for each in repos)
    if args.json:
        print_json({"ok": ok, "repos": repos})
    elif repos:
        rows = (
            (
                shown(each.repo),
                each.state,
                len(each.agents),
                ", ".join(f"{one.name} {one.label}" for one in each.packs) or "-",
            )
            for each in repos
        )
        print_table(("repo", "state", "agents", "packs"), rows)
        problems = [f"{shown(each.repo)}: {problem}" for each in repos for problem in each.problems]
        print_lines(["", *problems, "For all of one repo: crosshook status --repo DIR"])
    else:
        print("No repo has run a hook on this machine yet.")
    return 0 if ok else 1


def _grade(row: Row) -> str:
    awaits_trust = row.file and not row.in_force and row.limit != NOT_IN_FORCE
    return f"{headline(row)}, {NOT_IN_FORCE} yet" if awaits_trust else headline(row)


def _print_scripts(scripts: list[Confinement]) -> None:
    alike: dict[tuple[str, str], list[str]] = {}
    for each in scripts:
        alike.setdefault((each.confined, "; ".join(each.ways_out)), []).append(each.agent)
    if alike:
        print()
        rows = ((", ".join(agents), *said) for said, agents in alike.items())
        print_table(("agent", "a script is confined", "ways out"), rows)
        print()


def _print(seen: Overview) -> None:
    if seen.declared:
        rows = (
            (one.layer, one.kind + (", observes" if one.observes else ""), one.name, one.what, f"{one.file}:{one.line}")
            for one in seen.declared
        )
        print_table(("layer", "kind", "name", "what", "where"), rows)
        print()
    if seen.packs:
        packs = (
            (
                one.name,
                f"pack {one.brought_by}" if one.brought_by else one.layer,
                one.label,
                (one.commit or "-")[:12],
                one.source,
            )
            for one in seen.packs
        )
        print_table(("pack", "taken by", "revision", "commit", "source"), packs)
        print()
    print_agents(seen.agents, [_grade(row) for row in seen.agents], ("layer", [row.layer for row in seen.agents]))
    _print_scripts(seen.scripts)
    print_lines([*seen.notes, *seen.problems])
    lapsed = list(
        dict.fromkeys(
            row.agent + (" (in clones)" if row.limit == IN_CLONES else "") for row in seen.agents if row.lapsed
        )
    )
    if lapsed:
        print_lines([f"A gate is not in force on {', '.join(lapsed)}."])
    elif seen.ok and not seen.declared:
        print("No hook or rule is wired here. To start: crosshook init")
    elif seen.ok and any(row.file and not row.in_force for row in seen.agents):
        print("Where a row is not in force, that agent is not on this machine, or its hooks only observe.")
    elif seen.ok:
        print("Nothing that can be read from here stands in the way.\nFor proof on the real agents: crosshook verify")


def add_doctor_arguments(parser: argparse.ArgumentParser) -> None:
    add_common(parser, user=True)


def run_doctor(args: argparse.Namespace) -> int:
    scopes = [scope_of(args)]
    if not (args.repo or args.user) and Scope.home().source.exists():  # the user's own hooks run here too
        scopes = [*(scope for scope in scopes if scope.source.exists()), Scope.home()]
    installed, findings = doctor.installations(), doctor.examine(*scopes)
    problems = sum(finding.level == doctor.PROBLEM for finding in findings)
    if args.json:
        print_json({"ok": not problems, "agents": installed, "findings": findings})
        return 1 if problems else 0
    if installed:
        rows = ((each.agent, each.version or "-", each.witnessed or "-", each.grade) for each in installed)
        print_table(("installed", "version", "witnessed", "grade at pre_tool"), rows)
    else:
        print("No agent was found on this machine.")
    for finding in findings:
        agents = f" ({', '.join(finding.agents)})" if finding.agents else ""
        detail = [textwrap.indent(finding.detail.rstrip(), "    ")] if finding.detail else []
        print_lines(["", f"{finding.level}: {finding.what}{agents}", *detail, f"  {finding.fix}"])
    sources = " and ".join(scope.shown(scope.source) for scope in scopes)
    print_lines(["", f"{problems or 'No'} problem{'' if problems == 1 else 's'} in the wiring of {sources}."])
    return 1 if problems else 0
