"""Records as CSV."""

from collections.abc import Callable, Iterable
from typing import IO

from crosshook.reports.audit.filters import deciding_rule
from crosshook.reports.audit.naming import revisions
from crosshook.reports.audit.reading import Record

_PLAIN = ("time", "agent", "session", "event", "tool", "command", "outcome", "reason")
_PLACE = ("user", "host", "repo", "branch", "release", "agent_version", "call")
_NUMBERS = ("exit_code", "changed")
COLUMNS = (*_PLAIN, "paths", "degraded", "hooks", "rule", "packs", *_PLACE, *_NUMBERS)
_FORMULA_STARTS = "=+-@\t\r\n \uff1d"  # a spreadsheet may skip white space before the sign


def write_csv(records: Iterable[Record], out: IO[str], shown: Callable[[str], str] = str) -> None:
    """A cell that a spreadsheet would take for a formula gets a leading apostrophe."""

    def line(record: Record) -> str:
        hooks = [f"{hook['name']}: {hook.get('outcome') or hook.get('failure')}" for hook in record.get("hooks") or ()]
        lists = "; ".join(record.get("paths") or ()), "; ".join(record.get("degraded") or ()), "; ".join(hooks)
        hook, rule = deciding_rule(record) or ("", "")
        values = (
            *map(record.get, _PLAIN),
            *lists,
            rule or hook,
            "; ".join(revisions(record)),
            *map(record.get, _PLACE),
        )
        cells = [("'" + c if c[0] in _FORMULA_STARTS else c).replace('"', '""') if c else "" for c in values]
        cells += ["" if number is None else str(number) for number in map(record.get, _NUMBERS)]
        # Every cell is quoted, so only a quote needs escaping. The csv module takes three times as long.
        text = '","'.join(cells)
        return f'"{text if text.isprintable() else shown(text)}"\n'

    out.write(",".join(COLUMNS) + "\n")
    out.writelines(map(line, records))
