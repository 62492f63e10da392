"""`init`, `import` and `eject`."""

import argparse
import sys
from collections.abc import Callable
from dataclasses import asdict, replace
from itertools import accumulate
from pathlib import Path
from typing import Any

from crosshook.cli.options import add_common, add_list, add_no_bind, scope_of
from crosshook.cli.output import columns, is_typed_at, print_json, print_lines, table_lines, wrapped
from crosshook.cli.syncing import bound_line, left_to_do, print_result, result_json
from crosshook.commands.adopting.ejecting import eject
from crosshook.commands.adopting.importing import Imported, import_config, init, usual_agents
from crosshook.commands.installing import listed_agents
from crosshook.config import Scope
from crosshook.reports.overview import overview
from crosshook.reports.replay import guard_lately
from crosshook.reports.status import Row, headline
from crosshook.runtime.errors import CrosshookError
from crosshook.runtime.event import PRE_TOOL
from crosshook.runtime.grades import NONE

_LINES, _REMARK_LINES, _LINES_A_REMARK = 23, 7, 2


def add_init_arguments(parser: argparse.ArgumentParser) -> None:
    add_list(parser, "--agents", "A", "all, or ids (default: those that the repo or this machine shows signs of)")
    add_no_bind(parser)
    add_common(parser, writes=True, user=True)


def run_init(args: argparse.Namespace) -> int:
    scope = scope_of(args)
    asks = is_typed_at() and sys.stdout.isatty() and not (args.json or args.dry_run or listed_agents(scope))
    imported = init(scope, args.agents or (_ask(scope) if asks else ()), dry_run=args.dry_run, no_bind=args.no_bind)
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
    head = wrapped(
        f"{'' if user else taken_line(imported, False)} The guard, redaction, undo and the log are wired.".strip()
    )
    root = synced.config.scope.root
    head += [] if user or root == Path.cwd().resolve() else wrapped(f"The project is {root}.")
    head += wrapped(bound) if (bound := bound_line(synced)) else []
    said = [wrapped(f"- {line}") for line in (*problems, *synced.findings, *left_lines(imported), *synced.notes)]
    whole = f"For the whole list: crosshook {'status' if user else 'import'}"
    remarks = _fitting([_shortened(lines) for lines in said], _REMARK_LINES, lambda _: whole)
    remarks += [whole] if whole not in remarks and any(len(lines) > _LINES_A_REMARK for lines in said) else []
    step = "crosshook verify" if user else "commit the changes, and prove them with: crosshook verify"
    tail = ["", f"Next: {step}. To leave: crosshook eject{' --user' * user}", lately]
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


def add_import_arguments(parser: argparse.ArgumentParser) -> None:
    add_list(parser, "--from", "A", "only these agents' config, or the folder of a Claude Code plugin")
    add_list(parser, "--agents", "A", "who gets it (default: those of crosshook.toml, or else those that show here)")
    add_common(parser, writes=True)


def run_import(args: argparse.Namespace) -> int:
    imported = import_config(scope_of(args), getattr(args, "from"), args.agents, dry_run=args.dry_run)
    synced = imported.synced
    if args.json:
        print_json(import_json(imported, args.dry_run))
    else:
        print_lines([taken_line(imported, args.dry_run), *left_lines(imported)])
        print_result(synced, args.dry_run, list_files=False)
        if synced.changes and not args.dry_run:
            print(f"Changed {len(synced.changes)} files. For what is now in force: crosshook status")
    return 1 if synced.findings else 0


def add_eject_arguments(parser: argparse.ArgumentParser) -> None:
    add_common(parser, writes=True, user=True)


def run_eject(args: argparse.Namespace) -> int:
    synced = eject(scope_of(args), dry_run=args.dry_run)
    if args.json:
        print_json(result_json(synced, args.dry_run))
    elif not synced.changes:
        print_lines(["Nothing of crosshook's is here.", *synced.notes])
    else:
        if not args.dry_run:
            removed = sum(change.after is None for change in synced.changes)
            returned = len(synced.changes) - removed
            print(f"Removed {removed} of crosshook's files{f', and gave back {returned} of yours' * bool(returned)}.")
        print_result(synced, args.dry_run, list_files=False)
    return 0


def import_json(imported: Imported, dry_run: bool) -> dict[str, Any]:
    left = [one._asdict() for one in imported.left]
    return {"for": imported.agents, "imported": imported.taken, "left": left, **result_json(imported.synced, dry_run)}


def taken_line(imported: Imported, dry_run: bool) -> str:
    counts = ", ".join(f"{count} {noun}{'s' * (count != 1)}" for noun, count in imported.taken.items())
    return f"{'Would import' if dry_run else 'Imported'} {counts}." if counts else "There is nothing new to import."


def left_lines(imported: Imported) -> list[str]:
    alike: dict[tuple[str, str], list[str]] = {}
    for one in imported.left:
        alike.setdefault((one.file, one.why), []).append(one.what)
    files: dict[str, list[str]] = {}
    for (file, why), whats in alike.items():
        files.setdefault(f"{'; '.join(whats)} ({why})", []).append(file)
    return [f"Left in {', '.join(names)}: {said}" for said, names in files.items()]
