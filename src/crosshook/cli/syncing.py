"""How the outcome of a sync is printed, for every command that writes."""

from __future__ import annotations

import argparse
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from crosshook.adapters.registry import agent
from crosshook.cli.output import print_diff, print_json, print_lines, print_table
from crosshook.editing import Change
from crosshook.outputs.sync import SyncResult

if TYPE_CHECKING:
    from crosshook.reports.status import Row


def result_json(synced: SyncResult, dry_run: bool) -> dict[str, Any]:
    shown = synced.config.scope.shown
    changes = [{"path": shown(change.path), "action": _action(change)} for change in synced.changes]
    said = {"written": not dry_run, "changes": changes, "notes": synced.notes, "findings": synced.findings}
    return said | ({"diff": _diff(synced)} if dry_run else {})


def in_sync_line(synced: SyncResult) -> str:
    """For a sync that changes nothing."""
    if synced.findings:
        return "The files match crosshook.toml, but not all of it holds:"
    return "Nothing needed changing." if synced.plans[0].edited else "Everything is in sync."


def print_result(synced: SyncResult, dry_run: bool, *, list_files: bool = True, shown: Collection[str] = ()) -> None:
    """The diff on a dry run, else the files changed; then the notes and findings. `shown` agents have had a row."""
    if dry_run:
        print_diff(_diff(synced))
    if not synced.changes:
        print(in_sync_line(synced))
    elif dry_run:
        print_lines(f"would have {group.action} {group}" for group in _file_groups(synced) if group.size > 1)
        print("Nothing was written.")
    elif list_files:
        print_lines(f"{group.action} {group}" for group in _file_groups(synced))
    print_lines([*_news(synced), *synced.findings, *_awaiting_consent(synced, shown)])
    print_lines(filter(None, [bound_line(synced)] * (not dry_run)))


def _awaiting_consent(synced: SyncResult, shown: Collection[str]) -> list[str]:
    from crosshook.reports.in_force.bound import for_want_of_consent

    found: dict[str, list[str]] = {}
    for name in (name for name in synced.bound if name not in shown):
        for one in for_want_of_consent(synced, agent(name), in_subfolder=False):
            found.setdefault(f"{one.what}: {one.fix}", []).append(name)
    return [f"On {', '.join(names)}, {said}" for said, names in found.items()]


def _news(synced: SyncResult) -> list[str]:
    if len(synced.standing) < 2:
        return synced.notes
    pointer = f"For {len(synced.standing)} notes on files that did not change: crosshook status"
    return [*(note for note in synced.notes if note not in synced.standing), pointer]


def print_wiring(synced: SyncResult, rows: Sequence[Row], args: argparse.Namespace, *, list_files: bool = True) -> None:
    from crosshook.reports.status import headline

    if args.json:
        print_json({"agents": rows, **result_json(synced, args.dry_run)})
        return
    rows = rows if synced.changes else [r for r in rows if r.lapsed or not r.in_force or r.lacks or r.waiting]
    files = None if list_files and synced.changes else ("file", [row.file or "-" for row in rows])
    print_agents(rows, [headline(row) for row in rows], files)
    print_result(synced, args.dry_run, list_files=list_files, shown=[row.agent for row in rows])


def bound_line(synced: SyncResult) -> str:
    """Says that the home folder was written to, when this repo is first bound."""
    own = synced.binding and synced.binding.copies.with_suffix(".json")
    if not any(change.path == own and change.before is None for change in synced.changes):
        return ""
    return f"Bound in your home, so that it holds in every folder: {', '.join(synced.bound)}."


def print_agents(rows: Sequence[Row], grades: Sequence[str], more: tuple[str, list[str]] | None) -> None:
    """`more` is the heading and the cells of a column that goes before the grade. A step for all is said once."""
    if not rows:
        return
    shared = [step for step in rows[0].steps if len(rows) > 2 and all(step in row.steps for row in rows)]
    table = [
        ("agent", [row.agent for row in rows]),
        *filter(None, [more]),
        ("grade", grades),
        ("left to do", [left_to_do(row, but=shared) for row in rows]),
    ]
    print_table([heading for heading, _ in table], zip(*(cells for _, cells in table), strict=True))
    print_lines(["", *(f"For all of them: {step}" for step in shared)])


def left_to_do(row: Row, but: Sequence[str] = ()) -> str:
    """An event that only the log misses is not mentioned beside hooks that judge."""
    judges = any(event not in row.only_recorded for event in row.grades)
    lacks = [event for event in row.lacks if row.file and not (judges and event in row.only_recorded)]
    return "; ".join([f"lacks {', '.join(lacks)}"] * bool(lacks) + [step for step in row.steps if step not in but])


def _action(change: Change) -> str:
    return "created" if change.before is None else "removed" if change.after is None else "updated"


def _copy_of_runtime(change: Change, synced: SyncResult) -> Path | None:
    """The folder of ours that a change lies in, unless it is the hook list, which people do want to read."""
    ours = next((each.ledger.parent for each in synced.plans if change.path.is_relative_to(each.ledger.parent)), None)
    return None if change.path.name == "hooks.json" else ours


def _diff(synced: SyncResult) -> str:
    return "".join(
        each._replace(changes=[c for c in each.changes if not _copy_of_runtime(c, synced)]).diff()
        for each in synced.plans
    )


class _FileGroup(NamedTuple):
    """A changed file, or several in a folder of ours."""

    action: str
    name: str
    size: int

    def __str__(self) -> str:
        return f"{self.size} files in {self.name}/" if self.size > 1 else self.name


def _file_groups(synced: SyncResult) -> list[_FileGroup]:
    groups: dict[tuple[str, Path], list[Change]] = {}
    for change in synced.changes:
        groups.setdefault((_action(change), _copy_of_runtime(change, synced) or change.path), []).append(change)
    return [
        _FileGroup(action, synced.config.scope.shown(path if len(changes) > 1 else changes[0].path), len(changes))
        for (action, path), changes in groups.items()
    ]


def drift_lines(synced: SyncResult) -> list[str]:
    words = {"created": "missing", "updated": "differs", "removed": "left over"}
    return [f"{words[group.action]}: {group}" for group in _file_groups(synced)]
