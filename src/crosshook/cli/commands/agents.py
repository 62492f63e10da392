from __future__ import annotations

import argparse
from typing import Any

from crosshook.adapters.registry import Agent, every_agent
from crosshook.cli.options import add_common
from crosshook.cli.output import print_json, print_table
from crosshook.runtime import grades
from crosshook.runtime.event import EVENTS, PRE_TOOL
from crosshook.runtime.grades import gaps, with_gaps


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_common(parser)


def run(args: argparse.Namespace) -> int:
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
