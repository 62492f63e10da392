"""Records as CSV."""

from __future__ import annotations

import csv
import json
from collections.abc import Callable, Iterable
from typing import IO, Any

from crosshook.audit.reading import Record

COLUMNS = ("time", "agent", "session", "event", "tool", "command", "paths", "outcome", "reason", "degraded", "hooks")
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "\uff1d")


def write_csv(records: Iterable[Record], out: IO[str], shown: Callable[[str], str] = str) -> None:
    """A cell that a spreadsheet would take for a formula gets a leading apostrophe."""

    def cell(value: Any) -> str:
        if not value:
            return ""
        if isinstance(value, list):
            value = "\n".join(value) if isinstance(value[0], str) else json.dumps(value)
        text = str(value)
        return "'" * text.lstrip(" \n").startswith(_FORMULA_STARTS) + (text if text.isprintable() else shown(text))

    writer = csv.writer(out, lineterminator="\n")
    writer.writerow(COLUMNS)
    writer.writerows([cell(record.get(column)) for column in COLUMNS] for record in records)
