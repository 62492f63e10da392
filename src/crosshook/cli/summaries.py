"""How the outcome of an import, or of a change of packs, is printed."""

from __future__ import annotations

import argparse
from typing import Any

from crosshook.cli.output import print_json, print_lines
from crosshook.cli.syncing import print_result, result_json
from crosshook.commands.adopting.importing import Imported
from crosshook.commands.packs.changing import PackChange
from crosshook.commands.packs.review import Difference

_MOST_FILES = 20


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


def print_change(change: PackChange, args: argparse.Namespace) -> int:
    if args.json:
        differences = [each._asdict() for each in change.differences]
        print_json({"packs": change.packs, "policy": differences, **result_json(change.synced, args.dry_run)})
        return 1 if change.synced.findings else 0
    for table in change.packs:
        at = " ".join(filter(None, (table.get("rev"), table.get("commit", "")[:12])))
        print_lines([f"Pack {table['name']}: {table['source']}" + (f" at {at}" if at else "")])
    files = [each for each in change.differences if each.what.startswith("file ")]
    policy = [each for each in change.differences if each not in files]
    _section("Changes to the policy", [each for each in policy if not each.loosens])
    _section(
        "Read these with care: each approves, allows, runs code or drops a check",
        [each for each in policy if each.loosens],
    )
    _section("Files", files[:_MOST_FILES])
    print_lines([*[f"  and {len(files) - _MOST_FILES} more"] * (len(files) > _MOST_FILES), ""])
    print_result(change.synced, args.dry_run)
    return 1 if change.synced.findings else 0


def _section(title: str, differences: list[Difference]) -> None:
    if differences:
        several = len({each.layer for each in differences}) > 1
        lines = (f"  {each.sign} {f'[{each.layer}] ' * several}{each.what}" for each in differences)
        print_lines(["", f"{title}:", *lines])
