"""How the outcome of an import is printed."""

from __future__ import annotations

from typing import Any

from crosshook.adopting.importing import Imported
from crosshook.cli.syncing import result_json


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
