"""Records as CSV."""

from __future__ import annotations

import csv
from collections.abc import Callable, Iterable
from typing import IO

from crosshook.audit.reading import Record

_PLAIN = ("time", "agent", "session", "event", "tool", "command", "outcome", "reason")
COLUMNS = (*_PLAIN, "paths", "degraded", "hooks")
_FORMULA_STARTS = "=+-@\t\r\n \uff1d"  # a spreadsheet may skip white space before the sign


def write_csv(records: Iterable[Record], out: IO[str], shown: Callable[[str], str] = str) -> None:
    """A cell that a spreadsheet would take for a formula gets a leading apostrophe."""

    def row(record: Record) -> list[str]:
        cells = [f"{value}" if value else "" for value in map(record.get, _PLAIN)]
        hooks = [f"{hook['name']}: {hook.get('outcome') or hook.get('failure')}" for hook in record.get("hooks") or ()]
        cells += "; ".join(record.get("paths") or ()), "; ".join(record.get("degraded") or ()), "; ".join(hooks)
        cells = [f"'{cell}" if cell and cell[0] in _FORMULA_STARTS else cell for cell in cells]
        return cells if "".join(cells).isprintable() else list(map(shown, cells))

    writer = csv.writer(out, lineterminator="\n")
    writer.writerow(COLUMNS)
    writer.writerows(map(row, records))
