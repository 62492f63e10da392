from __future__ import annotations

import argparse
import json
import shutil
import sys
from collections import deque
from collections.abc import Iterable, Iterator
from datetime import datetime
from functools import lru_cache

from crosshook.audit import Log, Record
from crosshook.audit.spreadsheet import write_csv
from crosshook.cli.options import add_common, scope_of
from crosshook.cli.output import coloured, shown
from crosshook.cli.records import add_filters, filter_of, report_gaps
from crosshook.errors import CrosshookError
from crosshook.runtime.decision import OUTCOMES

DEFAULT_ROWS = 100
_COLUMNS = {"time": 14, "agent": 14, "session": 8, "event": 14, "outcome": 8, "tool": 12}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_filters(parser)
    parser.add_argument("-f", "--follow", action="store_true", help="keep printing records as they come")
    parser.add_argument(
        "-n", "--limit", type=int, metavar="N", help=f"only the last N; 0 for all (a table's default: {DEFAULT_ROWS})"
    )
    parser.add_argument("--csv", action="store_true", help="print CSV")
    add_common(parser)


def run(args: argparse.Namespace) -> int:
    if (args.json and args.csv) or (args.limit or 0) < 0:
        raise CrosshookError("give --json or --csv, not both" if args.csv else "--limit cannot be negative")
    log = Log(scope_of(args).root)
    limit = DEFAULT_ROWS if args.limit is None and not (args.json or args.csv) else args.limit
    picked = _picked(log, args, limit)
    try:
        if args.json:  # a stored line is ASCII, unless someone has edited the file
            sys.stdout.writelines(
                f"{line if line.isascii() and line.isprintable() else json.dumps(r)}\n" for r, line in picked
            )
        elif args.csv:
            write_csv((record for record, _ in picked), sys.stdout, shown)
        else:
            _print_table(record for record, _ in picked)
    finally:
        sys.stdout.flush()
        report_gaps(log)
    return 0


def _picked(log: Log, args: argparse.Namespace, limit: int | None) -> Iterator[tuple[Record, str]]:
    picks = filter_of(args).picks
    past = ((record, log.line) for record in log.records(growing=args.follow) if picks(record))
    if limit:
        last = deque(enumerate(past, 1), limit)
        if last and last[-1][0] > limit:
            print(f"The last {limit} of {last[-1][0]} records. For all: --limit 0", file=sys.stderr)
        past = (found for _, found in last)
    yield from past
    if args.follow:
        yield from ((record, log.line) for record in log.follow(sys.stdout.flush) if picks(record))


def _print_table(records: Iterable[Record]) -> None:
    """Line by line, with fixed widths, so that it can follow and never holds the log in memory."""
    line = "".join(f"%-{width}s  " for width in _COLUMNS.values()) + "%s\n"
    room = max(shutil.get_terminal_size().columns - len(line % (("",) * 7)), 40) if sys.stdout.isatty() else None
    painted = {outcome: coloured(outcome.ljust(_COLUMNS["outcome"])) for outcome in OUTCOMES}
    heading, write = line % (*_COLUMNS, "what"), sys.stdout.write
    for record in records:
        cells = [f"{value or '-'}" for value in map(record.get, _COLUMNS)]
        cells.append(_what(record))
        if not "".join(cells).isprintable():
            cells = [shown(cell).replace("\n", "\\n").replace("\t", " ") for cell in cells]
        time, agent, session, event, outcome, tool, what = cells
        when, short = _local_minute(time[:16]) + time[16:19], session[: _COLUMNS["session"]]
        write(heading + line % (when, agent, short, event, painted.get(outcome, outcome), tool, what[:room]))
        heading = ""


def _what(record: Record) -> str:
    subject = record.get("command") or " ".join(record.get("paths") or ()) or record.get("url") or record.get("prompt")
    notes = [f"{hook['name']} {hook['failure']}" for hook in record.get("hooks") or () if "failure" in hook]
    if not notes and record.get("reason"):
        notes.append(record["reason"])
    if record.get("paused"):
        notes.append("paused")
    return f"{subject or ''}  # {'; '.join(notes)}".strip() if notes else str(subject or "")


@lru_cache(maxsize=1)
def _local_minute(utc: str) -> str:
    try:
        return datetime.fromisoformat(f"{utc}Z").astimezone().isoformat(" ")[5:16]
    except (ValueError, OverflowError):
        return utc
