"""Records as CSV, and a summary as one HTML page with no script and nothing fetched."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import IO

import jinja2

from crosshook.reports.audit.reading import Record
from crosshook.reports.audit.summary import BLOCKED, FEEDBACK, OBSERVED, OPEN_SESSIONS, Summary, effect_of
from crosshook.runtime.decision import word_for

SESSIONS = OPEN_SESSIONS
ROWS = 25
DAYS = 60
_PLAIN = ("time", "agent", "session", "event", "tool", "command", "outcome", "reason")
COLUMNS = (*_PLAIN, "paths", "degraded", "hooks")
_FORMULA_STARTS = "=+-@\t\r\n \uff1d"  # a spreadsheet may skip white space before the sign


@dataclass(frozen=True)
class Day:
    """`dollars` is for the usage that has a price; `unknown` says that there was more."""

    dollars: float | None
    tokens: int | None
    unknown: bool


def render(summary: Summary, root: Path, days: Mapping[str, Day], torn: int = 0) -> str:
    sessions = sorted((each for each in summary.sessions.values() if each.first), key=lambda each: each.last)[
        -SESSIONS:
    ]
    start = min((_seconds(each.first) for each in sessions), default=0.0)
    length = max(max((_seconds(each.last) for each in sessions), default=0.0) - start, 1.0)
    files = (summary.changed + summary.read).most_common(ROWS)
    by_count = sorted(summary.denials.values(), key=lambda each: -each.count)
    loader = jinja2.FileSystemLoader(Path(__file__).parent)
    environment = jinja2.Environment(loader=loader, autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True)
    environment.filters |= {
        "word": word_for,
        "along": lambda time: f"{(_seconds(time) - start) / length * 100:.2f}",
        "clock": lambda time: time[:16].replace("T", " "),
        "effect": effect_of,
        "count": lambda number: f"{number:,}",
        "inside": lambda path: path.removeprefix(f"{root.as_posix()}/"),
        "money": lambda dollars: f"${dollars:,.{2 if dollars >= 0.1 else 4}f}",
    }
    return environment.get_template("report.html").render(
        name=root.name,
        summary=summary,
        torn=torn,
        sessions=sorted(sessions, key=lambda each: each.first),
        groups={
            effect: [each for each in by_count if each.effect == effect][:ROWS]
            for effect in (BLOCKED, FEEDBACK, OBSERVED)
        },
        files=[(path, summary.changed[path], summary.read[path]) for path, _ in files],
        latency=sorted(summary.latency.items(), key=lambda item: -item[1].percentile(0.95)),
        days=sorted(days.items())[-DAYS:],
        dearest=max((day.dollars or 0 for day in days.values()), default=0),
    )


def _seconds(time: str) -> float:
    return datetime.fromisoformat(time).timestamp()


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
