"""How the outcome of a sync is printed, for every command that writes."""

from __future__ import annotations

import argparse
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from crosshook.cli.output import print_diff, print_json, print_lines, print_table
from crosshook.editing import Change
from crosshook.wiring import Outcome

if TYPE_CHECKING:
    from crosshook.wiring.status import Row


def outcome_json(outcome: Outcome, dry_run: bool) -> dict[str, Any]:
    shown = outcome.config.scope.shown
    changes = [{"path": shown(change.path), "action": _action(change)} for change in outcome.changes]
    said = {"written": not dry_run, "changes": changes, "notes": outcome.notes, "findings": outcome.findings}
    return said | ({"diff": _diff(outcome)} if dry_run else {})


def print_outcome(outcome: Outcome, dry_run: bool, *, list_files: bool = True) -> None:
    """The diff on a dry run, else the files changed; then the notes and findings."""
    if dry_run:
        print_diff(_diff(outcome))
    if not outcome.changes:
        print("Everything is in sync.")
    elif dry_run:
        print_lines(f"would have {line}" for line in _file_lines(outcome) if line.endswith(" files)"))
        print("Nothing was written.")
    elif list_files:
        print_lines(_file_lines(outcome))
    print_lines([*outcome.notes, *outcome.findings])


def print_wiring(outcome: Outcome, rows: Sequence[Row], args: argparse.Namespace, *, list_files: bool = True) -> None:
    from crosshook.wiring.status import ROOT_ONLY, headline

    if args.json:
        print_json({"agents": rows, **outcome_json(outcome, args.dry_run)})
        return
    if rows:
        lacking = [[f"lacks {', '.join(row.lacks)}"] if row.lacks and row.file else [] for row in rows]
        print_table(
            ("agent", "file", "grade", "left to do"),
            (
                (row.agent, row.file or "-", headline(row) if row.file else "not wired", "; ".join(lack + row.steps))
                for row, lack in zip(rows, lacking, strict=True)
            ),
        )
        print()
    print_outcome(outcome, args.dry_run, list_files=list_files)
    if any(row.limit == ROOT_ONLY for row in rows):
        print(
            "Repo root only: started in a subfolder, the agent skips these hooks. To close that: crosshook sync --bind"
        )


def _action(change: Change) -> str:
    return "created" if change.before is None else "removed" if change.after is None else "updated"


def _copy_of_runtime(change: Change, outcome: Outcome) -> Path | None:
    """The folder of ours that a change lies in, unless it is the hook list, which people do want to read."""
    ours = next((each.ledger.parent for each in outcome.plans if change.path.is_relative_to(each.ledger.parent)), None)
    return None if change.path.name == "hooks.json" else ours


def _diff(outcome: Outcome) -> str:
    return "".join(
        each._replace(changes=[c for c in each.changes if not _copy_of_runtime(c, outcome)]).diff()
        for each in outcome.plans
    )


def _file_lines(outcome: Outcome) -> list[str]:
    groups: dict[tuple[str, str], list[Change]] = {}
    shown = outcome.config.scope.shown
    for change in outcome.changes:
        groups.setdefault((_action(change), shown(_copy_of_runtime(change, outcome) or change.path)), []).append(change)
    return [
        f"{action} {name}/ ({len(changes)} files)" if len(changes) > 1 else f"{action} {shown(changes[0].path)}"
        for (action, name), changes in groups.items()
    ]


def drift_lines(outcome: Outcome) -> list[str]:
    words = {"created": "missing:", "updated": "differs:", "removed": "left over:"}
    return [f"{words[line.split()[0]]} {line.split(maxsplit=1)[1]}" for line in _file_lines(outcome)]
