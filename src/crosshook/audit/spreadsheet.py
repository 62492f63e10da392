"""Records as CSV."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import IO

from crosshook.audit.reading import Record

_PLAIN = ("time", "agent", "session", "event", "tool", "command", "outcome", "reason")
COLUMNS = (*_PLAIN, "paths", "degraded", "hooks")
_FORMULA_STARTS = "=+-@\t\r\n \uff1d"  # a spreadsheet may skip white space before the sign


def write_csv(records: Iterable[Record], out: IO[str], shown: Callable[[str], str] = str) -> None:
    """A cell that a spreadsheet would take for a formula gets a leading apostrophe."""

    def line(record: Record) -> str:
        hooks = [f"{hook['name']}: {hook.get('outcome') or hook.get('failure')}" for hook in record.get("hooks") or ()]
        lists = "; ".join(record.get("paths") or ()), "; ".join(record.get("degraded") or ()), "; ".join(hooks)
        cells = [str(value) if value else "" for value in (*map(record.get, _PLAIN), *lists)]
        # Every cell is quoted, so only a quote needs escaping. The csv module takes three times as long.
        text = '","'.join([("'" + c if c and c[0] in _FORMULA_STARTS else c).replace('"', '""') for c in cells])
        return f'"{text if text.isprintable() else shown(text)}"\n'

    out.write(",".join(COLUMNS) + "\n")
    out.writelines(map(line, records))
