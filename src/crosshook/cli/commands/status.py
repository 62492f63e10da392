from __future__ import annotations

import argparse
from dataclasses import asdict
from pathlib import Path

from crosshook.cli.options import add_common, scope_of
from crosshook.cli.output import print_json, print_lines, print_table
from crosshook.cli.syncing import print_agents
from crosshook.reports.overview import Overview, overview
from crosshook.reports.status import IN_CLONES, NOT_IN_FORCE, Row, headline


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_common(parser, user=True)


def run(args: argparse.Namespace) -> int:
    scope = scope_of(args)
    seen = overview(None if scope.user else scope, scope.root if args.repo else Path.cwd())
    if args.json:
        print_json({"ok": seen.ok, **asdict(seen)})
    else:
        _print(seen)
    return 0 if seen.ok else 1


def _grade(row: Row) -> str:
    awaits_trust = row.file and not row.in_force and row.limit != NOT_IN_FORCE
    return f"{headline(row)}, {NOT_IN_FORCE} yet" if awaits_trust else headline(row)


def _print(seen: Overview) -> None:
    if seen.declared:
        rows = (
            (one.layer, one.kind + (", observes" if one.observes else ""), one.name, one.what, f"{one.file}:{one.line}")
            for one in seen.declared
        )
        print_table(("layer", "kind", "name", "what", "where"), rows)
        print()
    print_agents(seen.agents, [_grade(row) for row in seen.agents], ("layer", [row.layer for row in seen.agents]))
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
