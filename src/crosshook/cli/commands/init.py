from __future__ import annotations

import argparse
import sys
from collections.abc import Callable
from dataclasses import asdict, replace
from itertools import accumulate
from pathlib import Path

from crosshook.cli.options import add_common, add_list, scope_of
from crosshook.cli.output import columns, print_json, print_lines, table_lines, wrapped
from crosshook.cli.summaries import import_json, left_lines, taken_line
from crosshook.cli.syncing import left_to_do, print_result
from crosshook.commands.adopting.importing import Imported, init, usual_agents
from crosshook.commands.installing import listed_agents
from crosshook.config import Scope
from crosshook.reports.overview import overview
from crosshook.reports.replay import guard_lately
from crosshook.reports.status import Row, headline
from crosshook.runtime.errors import CrosshookError
from crosshook.runtime.event import PRE_TOOL
from crosshook.runtime.grades import NONE

_LINES, _REMARK_LINES, _LINES_A_REMARK = 23, 7, 2


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_list(parser, "--agents", "A", "all, or ids (default: those that the repo or this machine shows signs of)")
    add_common(parser, writes=True, user=True)


def run(args: argparse.Namespace) -> int:
    scope = scope_of(args)
    asks = sys.stdin.isatty() and sys.stdout.isatty() and not (args.json or args.dry_run or listed_agents(scope))
    imported = init(scope, args.agents or (_ask(scope) if asks else ()), dry_run=args.dry_run)
    seen = None if args.dry_run else overview(None if scope.user else scope, scope.root)
    lately = _lately(scope.project_in_use())
    if args.json:
        status = {"status": {"ok": seen.ok, **asdict(seen)}} if seen else {}
        print_json({**import_json(imported, args.dry_run), **status, "lately": lately})
    elif seen is None:
        print_result(imported.synced, True)
        print_lines([taken_line(imported, True), *left_lines(imported), lately])
    else:
        rows = [row for row in seen.agents if (row.layer == "user") == scope.user]
        print_lines(_screen(imported, rows, seen.problems, lately))
    return 1 if imported.synced.findings else 0


def _ask(scope: Scope) -> list[str]:
    found = usual_agents(scope)
    print_lines([f"Agents found: {', '.join(found) or 'none'}."])
    try:
        return input("Press Enter to set these up, or type the ids that you want: ").split()
    except EOFError:
        raise CrosshookError("no answer, so nothing was written") from None


def _lately(scope: Scope) -> str:
    summary = guard_lately(scope)
    share = f"{summary.stops:,} of {summary.calls:,}"
    if not summary.calls:
        return "No session of the last 30 days was found here to try the guard on."
    return f"The guard would have stopped {share} calls in 30 days. See: crosshook replay"


def _screen(imported: Imported, rows: list[Row], problems: list[str], lately: str) -> list[str]:
    """What matters most, in one screen."""
    synced, user = imported.synced, imported.synced.config.scope.user
    head = wrapped(f"{'' if user else taken_line(imported, False)} The guard and the log are wired.".strip())
    root = synced.config.scope.root
    head += [] if user or root == Path.cwd().resolve() else wrapped(f"The project is {root}.")
    said = [wrapped(f"- {line}") for line in (*problems, *synced.findings, *left_lines(imported), *synced.notes)]
    whole = f"For the whole list: crosshook {'status' if user else 'import'}"
    remarks = _fitting([_shortened(lines) for lines in said], _REMARK_LINES, lambda _: whole)
    remarks += [whole] * (whole not in remarks and any(len(lines) > _LINES_A_REMARK for lines in said))
    step = "crosshook verify" if user else "commit the changes, and prove them with: crosshook verify"
    tail = ["", f"Next: {step}. To undo: crosshook eject{' --user' * user}", lately]
    room = _LINES - len(head) - len(remarks) - len(tail) - 1
    table = _fitting(_table(rows), room, lambda hidden: f"For {hidden} more: crosshook status")
    return [*head, *remarks, "", *table, *tail]


def _table(rows: list[Row]) -> list[list[str]]:
    """Those with something left to do come first, and the grade is the gate's."""
    gates = [replace(row, grades={PRE_TOOL: row.grades.get(PRE_TOOL, NONE)}, lacks=[]) for row in rows]
    cells = [(row.agent, headline(row), left_to_do(row)) for row in sorted(gates, key=lambda row: not row.steps)]
    return table_lines(("agent", "grade", "left to do"), cells)


def _fitting(items: list[list[str]], room: int, instead: Callable[[int], str]) -> list[str]:
    """The lines of as many whole items as fit, and then a line for the number of those left out."""
    if sum(map(len, items)) <= room:
        return [line for item in items for line in item]
    kept = sum(total < room for total in accumulate(map(len, items)))
    return [*(line for item in items[:kept] for line in item), instead(len(items) - kept)]


def _shortened(lines: list[str]) -> list[str]:
    if len(lines) <= _LINES_A_REMARK:
        return lines
    *first, last = lines[:_LINES_A_REMARK]
    return [*first, f"{last[: columns() - 4]} ..."]
