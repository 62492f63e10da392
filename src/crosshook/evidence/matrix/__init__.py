"""The matrix as a whole, and the docs page and heat map that are drawn from it."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from crosshook.runtime import grades
from crosshook.runtime.codec import dialect
from crosshook.runtime.decision import word_for
from crosshook.runtime.event import EVENTS
from crosshook.runtime.grades import Cell, gaps

# Fill and ink. The three that block are one hue, darker for stronger, so they can be told apart in grey too.
_COLOURS = {
    grades.ENFORCED: ("#0b5d36", "#ffffff"),
    grades.ENFORCEABLE: ("#3fae73", "#04210f"),
    grades.BEST_EFFORT: ("#b5e3c4", "#04210f"),
    grades.DETECT: ("#dbe6f4", "#24344a"),
    grades.UNADAPTED: ("#fbe3b0", "#4a3300"),
    grades.NONE: ("#f4f5f6", "#57606a"),
}


def row(agent: str) -> list[Cell]:
    return [grades.cell(agent, event) for event in EVENTS]


def as_json(cell: Cell) -> dict[str, Any]:
    keys = ("agent", "event", "native", "wired", "basis", "version", "date")
    return {**{key: getattr(cell, key) for key in keys}, "gaps": gaps(cell.agent, cell.event)}


def records_of(cells: Iterable[Cell]) -> dict[tuple[str, str | None, str, str], list[str]]:
    """The events behind each distinct basis, version, date and reporter, live ones first."""
    grouped: dict[tuple[str, str | None, str, str], list[str]] = {}
    for cell in sorted(cells, key=lambda cell: cell.basis != grades.LIVE_RUN):
        grouped.setdefault((cell.basis, cell.version, cell.date, cell.reporter), []).append(cell.event)
    return grouped


def pages() -> dict[str, str]:
    """The generated files of docs/, by name. They depend on the data alone, not on today's date."""
    from jinja2 import Environment, FileSystemLoader, StrictUndefined, select_autoescape

    templates = Environment(
        loader=FileSystemLoader(Path(__file__).with_name("templates")),
        autoescape=select_autoescape(["svg.j2"]),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    templates.filters["word"] = word_for
    agents = sorted(map(_described, grades.agents()), key=lambda agent: agent["rank"])
    values = {"agents": agents, "events": EVENTS, "meanings": grades.MEANINGS, "colours": _COLOURS}
    return {name: templates.get_template(f"{name}.j2").render(values) for name in ("matrix.md", "matrix.svg")}


def _described(agent: str) -> dict[str, Any]:
    cells, data = row(agent), grades.evidence(agent)
    live = [cell for cell in cells if cell.basis == grades.LIVE_RUN]
    return {
        "id": agent,
        "name": dialect.load(agent).name,
        "cells": cells,
        "live": live,
        "records": records_of(cell for cell in cells if not live or cell in live or cell.native != grades.NONE),
        "documented": data["documented"],
        "gaps": gaps(agent),
        "notes": data.get("notes", []),
        "trials": data.get("witnessed", {}).get("pre_tool"),
        "rank": (not live, all(cell.native == grades.NONE for cell in cells), agent),
    }
