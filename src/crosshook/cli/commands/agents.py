"""`agents` and `matrix`."""

import argparse
from typing import Any

from crosshook.adapters.registry import Agent, every_agent, select
from crosshook.cli.options import add_common, add_list
from crosshook.cli.output import columns, print_json, print_lines, print_table
from crosshook.config.hooks import names
from crosshook.evidence.matrix import as_json
from crosshook.runtime import grades
from crosshook.runtime.event import EVENTS, PRE_TOOL
from crosshook.runtime.grades import Cell, gaps, with_gaps

_AGENT_WIDTH, _GRADE_WIDTH = 14, 19


def add_agents_arguments(parser: argparse.ArgumentParser) -> None:
    add_common(parser)


def run_agents(args: argparse.Namespace) -> int:
    agents = [_described(each) for each in every_agent()]
    if args.json:
        print_json(agents)
        return 0
    rows = (
        (
            each["agent"],
            each["name"],
            with_gaps(each[PRE_TOOL], each["agent"]),
            f"{each['basis']} {each['version'] or ''}".strip(),
            len(each["events"]),
            "yes" if each["installed"] else "-",
            each["config"] or "-",
        )
        for each in agents
    )
    print_table(("agent", "name", PRE_TOOL, "evidence", "events", "installed", "hooks go in"), rows)
    return 0


def _described(each: Agent) -> dict[str, Any]:
    cell, files = grades.cell(each.id, PRE_TOOL), each.host.data
    return {
        "agent": each.id,
        "name": each.dialect.name,
        PRE_TOOL: cell.wired,
        "gaps": gaps(each.id),
        "basis": cell.basis,
        "version": cell.version,
        "events": [event for event in EVENTS if each.dialect.natives(event)],
        "installed": each.is_installed(),
        "config": files.get("project", files.get("user", {})).get("file"),
    }


def add_matrix_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--evidence", action="store_true", help="show each cell's record: basis, version and date")
    parser.add_argument("--native", action="store_true", help="grade a bare hook, not one that crosshook wires")
    add_list(parser, "--agents", "AGENT", "default: all")
    add_list(parser, "--events", "EVENT", "default: all")
    add_common(parser)


def run_matrix(args: argparse.Namespace) -> int:
    events = names(args.events, EVENTS, "event") or EVENTS
    rows = [[grades.cell(agent, event) for event in events] for agent in select(args.agents or "all")]
    cells = [cell for row in rows for cell in row]
    if args.json:
        print_json([as_json(cell) | (_record(cell) if args.evidence else {}) for cell in cells])
    elif args.evidence:
        _print_records(cells)
    else:
        _print_grid(rows, events, "native" if args.native else "wired")
    return 0


def _record(cell: Cell) -> dict[str, object]:
    watched = grades.evidence(cell.agent).get("witnessed", {}).get(cell.event, {})
    trials = {way: results for way, results in watched.items() if isinstance(results, dict)}
    return {"reporter": cell.reporter, "stale": cell.is_stale(), "trials": trials}


def _print_records(cells: list[Cell]) -> None:
    rows = (
        (
            c.agent,
            c.event,
            c.native,
            with_gaps(c.wired, c.agent, c.event),
            f"{c.basis} {c.version or '-'} {c.date}{' (stale)' * c.is_stale()} by {c.reporter}",
        )
        for c in cells
    )
    print_table(("agent", "event", "native", "wired", "evidence"), rows)


def _print_grid(rows: list[list[Cell]], events: tuple[str, ...], way: str) -> None:
    """As many events at a time as fit the width."""

    def text(cell: Cell) -> str:
        grade: str = getattr(cell, way)
        marks = ("?" if cell.basis != grades.LIVE_RUN else "") + ("*" if gaps(cell.agent, cell.event) else "")
        return "-" if grade == grades.NONE else f"{grade} {marks}".strip()

    step = max(1, (columns() - _AGENT_WIDTH) // _GRADE_WIDTH)
    for start in range(0, len(events), step):
        part = slice(start, start + step)
        print_table(("agent", *events[part]), ((row[0].agent, *map(text, row[part])) for row in rows))
        print()
    legend = {("-" if grade == grades.NONE else grade): meaning for grade, meaning in grades.MEANINGS.items()}
    legend["?"] = "read in docs or source, not watched; see: crosshook matrix --evidence"
    print_lines(f"{mark:12} {meaning}" for mark, meaning in legend.items())
    found = [(c.agent, gap["tool"], gap["why"]) for row in rows for c in row for gap in gaps(c.agent, c.event)]
    if found:
        print(f"{'*':12} has gaps: routes by which a call runs, and no hook can stop it\n")
        print_table(("agent", "gap", "why"), found)
