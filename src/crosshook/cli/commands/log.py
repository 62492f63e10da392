import argparse
import json
import sys
import time
from collections import deque
from collections.abc import Iterable, Iterator
from datetime import datetime
from functools import lru_cache
from typing import TypeVar

from crosshook.cli.options import add_common
from crosshook.cli.output import coloured, columns, shown
from crosshook.cli.records import Sources, add_filters, add_sources, filter_of
from crosshook.reports.audit.calls import Call, Calls
from crosshook.reports.audit.filters import Filter
from crosshook.reports.audit.naming import machine_of, repo_name, subject_of
from crosshook.reports.audit.reading import POLL_SECONDS, Record
from crosshook.reports.audit.spreadsheet import write_csv
from crosshook.runtime.decision import OUTCOMES, word_for
from crosshook.runtime.errors import CrosshookError

DEFAULT_ROWS = 100
_COLUMNS = {"time": 14, "agent": 11, "session": 8, "outcome": 7, "result": 8, "files": 5, "tool": 6}
_UNDER_A_ROW = " " * 4
_PATIENCE = 2  # seconds that --follow waits for a call to end. A later end gets a row of its own

T = TypeVar("T")


def add_log_arguments(parser: argparse.ArgumentParser) -> None:
    add_filters(parser)
    parser.add_argument("-f", "--follow", action="store_true", help="keep printing records as they come")
    parser.add_argument(
        "-n", "--limit", type=int, metavar="N", help=f"only the last N; 0 for all (a table's default: {DEFAULT_ROWS})"
    )
    parser.add_argument("--csv", action="store_true", help="print CSV")
    add_sources(parser, gathered=True)
    add_common(parser)


def run_log(args: argparse.Namespace) -> int:
    if (args.json and args.csv) or (args.limit or 0) < 0:
        raise CrosshookError("give --json or --csv, not both" if args.csv else "--limit cannot be negative")
    if args.follow and args.gathered:
        raise CrosshookError("--follow is for the logs of this machine, so it does not go with --from")
    sources, wanted = Sources(args), filter_of(args)
    try:
        if args.json:
            sys.stdout.writelines(f"{line}\n" for _, line in _records(sources, wanted, args))
        elif args.csv:
            write_csv((record for record, _ in _records(sources, wanted, args)), sys.stdout, shown)
        else:
            _print_table(_calls(sources, wanted, args), sources)
    finally:
        sys.stdout.flush()
    sources.report_gaps()
    return 0


def _records(sources: Sources, wanted: Filter, args: argparse.Namespace) -> Iterator[tuple[Record, str]]:
    """Each with its JSON, if that is wanted."""

    def line(record: Record) -> str:
        stored = sources.places[0].log.line if sources.scope else ""  # ASCII, unless someone has edited the file
        return stored if stored and stored.isascii() and stored.isprintable() else json.dumps(record)

    def fresh() -> Iterator[tuple[Record, str]]:
        picked = filter(wanted.picks, sources.records(growing=args.follow))
        return ((record, line(record) if args.json else "") for record in picked)

    yield from _last(fresh(), args.limit, "records")
    while args.follow:
        _wait()
        yield from fresh()


def _calls(sources: Sources, wanted: Filter, args: argparse.Namespace) -> Iterator[Call]:
    """A call is picked if either of its records is."""
    calls, of_sessions = Calls(), Filter(agents=wanted.agents, sessions=wanted.sessions).picks

    def fresh() -> Iterator[Call]:
        found = calls.of(filter(of_sessions, sources.records(growing=args.follow)), _PATIENCE * args.follow)
        return (call for call in found if any(map(wanted.picks, call.records)))

    yield from _last(fresh(), DEFAULT_ROWS if args.limit is None else args.limit, "rows")
    while args.follow:
        _wait()
        yield from fresh()


def _last(items: Iterator[T], limit: int | None, noun: str) -> Iterator[T]:
    if not limit:
        return items
    last = deque(enumerate(items, 1), limit)
    if last and last[-1][0] > limit:
        print(f"The last {limit} of {last[-1][0]} {noun}. For all: --limit 0", file=sys.stderr)
    return (item for _, item in last)


def _wait() -> None:
    sys.stdout.flush()
    time.sleep(POLL_SECONDS)


def _print_table(calls: Iterable[Call], sources: Sources) -> None:
    """Line by line, with fixed widths, so that it can follow and never holds the log in memory."""
    line = "".join(f"%-{width}s  " for width in _COLUMNS.values()) + "%s\n"
    width, root = columns(), f"{sources.scope.root.as_posix()}/" if sources.scope else ""
    painted = {outcome: coloured(word_for(outcome).ljust(_COLUMNS["outcome"])) for outcome in OUTCOMES}
    heading, write = line % (*_COLUMNS, "what"), sys.stdout.write
    for call in calls:
        record = call.first
        tool, event = (record.get("tool"), "") if call.is_of_a_tool else (None, f"{record.get('event')}  ")
        values = (*map(record.get, ("time", "agent", "session", "outcome")), call.result, call.changed, tool)
        cells = ["-" if value is None else str(value) for value in values]
        cells.append(f"{_place(record, sources)}{event}{_what(call, root)}".strip())
        if not "".join(cells).isprintable():
            cells = [shown(cell).replace("\n", "\\n").replace("\t", " ") for cell in cells]
        stamp, agent, session, outcome, *rest, what = cells
        lead = _local_minute(stamp[:16]) + stamp[16:19], agent, session[: _COLUMNS["session"]]
        start = line % (*lead, painted.get(outcome, outcome), *rest, "")
        room = width - len(line % (*lead, word_for(outcome), *rest, "")) + 1
        write(heading + start[:-1] + (what if len(what) <= room else _continued(what, room, width)) + "\n")
        heading = ""


def _continued(what: str, room: int, width: int) -> str:
    """The call stays in its row if it fits there, and the rest goes below. textwrap is too slow for a long log."""
    subject, mark, notes = what.partition("  # ")
    lines, rest = ([subject], mark.lstrip() + notes) if len(subject) <= room else ([""], what)
    room = max(width - len(_UNDER_A_ROW), 1)
    while rest:
        cut = len(rest) if len(rest) <= room else rest.rfind(" ", 1, room + 1)
        cut = cut if cut > 0 else room
        lines.append(_UNDER_A_ROW + rest[:cut])
        rest = rest[cut:].removeprefix(" ")
    return "\n".join(lines)


def _place(record: Record, sources: Sources) -> str:
    if sources.scope:
        return ""
    repo = repo_name(record.get("repo") or "").rpartition("/")[2]
    return f"[{f'{machine_of(record)} {repo}'.strip() if sources.gathered else repo}] "


def _what(call: Call, root: str) -> str:
    notes = [note for record in call.records for note in _notes(record, is_after=record is not call.first)]
    subject = subject_of(call.first, root)
    return f"{subject}  # {'; '.join(dict.fromkeys(notes))}" if notes else subject


def _notes(record: Record, *, is_after: bool) -> list[str]:
    runs = record.get("hooks") or ()
    notes = [f"{run['name']} {run['failure']}" for run in runs if "failure" in run]
    if not notes and record.get("reason"):
        notes.append(f"{'afterwards: ' * is_after}{record['reason']}")
    notes += [
        f"would {word_for(str(run['would']))}: {run.get('reason') or run['name']}" for run in runs if "would" in run
    ]
    is_let_through = record.get("event") == "pre_tool" and bool(record.get("grant"))
    return notes + ["let through by a grant"] * is_let_through + ["paused"] * bool(record.get("paused"))


@lru_cache(maxsize=1)
def _local_minute(utc: str) -> str:
    try:
        return datetime.fromisoformat(f"{utc}Z").astimezone().isoformat(" ")[5:16]
    except (ValueError, OverflowError):
        return utc
