import argparse
import heapq
import json
import sys
import time
from collections import deque
from collections.abc import Iterable, Iterator
from datetime import datetime
from functools import lru_cache

from crosshook.cli.options import add_common, scope_of
from crosshook.cli.output import coloured, columns, shown
from crosshook.cli.records import add_filters, filter_of, report_gaps
from crosshook.reports.audit.reading import POLL_SECONDS, Log, Record
from crosshook.reports.audit.rendering import write_csv
from crosshook.runtime.decision import OUTCOMES, word_for
from crosshook.runtime.errors import CrosshookError

DEFAULT_ROWS = 100
_COLUMNS = {"time": 14, "agent": 11, "session": 8, "event": 13, "outcome": 8, "tool": 6}
_UNDER_A_ROW = " " * 4


def add_log_arguments(parser: argparse.ArgumentParser) -> None:
    add_filters(parser)
    parser.add_argument("-f", "--follow", action="store_true", help="keep printing records as they come")
    parser.add_argument(
        "-n", "--limit", type=int, metavar="N", help=f"only the last N; 0 for all (a table's default: {DEFAULT_ROWS})"
    )
    parser.add_argument("--csv", action="store_true", help="print CSV")
    parser.add_argument("--all-repos", action="store_true", help="read the log of every repo on this machine")
    add_common(parser)


def run_log(args: argparse.Namespace) -> int:
    if (args.json and args.csv) or (args.limit or 0) < 0:
        raise CrosshookError("give --json or --csv, not both" if args.csv else "--limit cannot be negative")
    root = scope_of(args).root
    logs = (Log.of_every_repo() if args.all_repos else []) or [Log(root)]
    limit = DEFAULT_ROWS if args.limit is None and not (args.json or args.csv) else args.limit
    picked = _picked(logs, args, limit)
    try:
        if args.json:  # a stored line is ASCII, unless someone has edited the file
            sys.stdout.writelines(
                f"{line if line.isascii() and line.isprintable() else json.dumps(r)}\n" for r, line in picked
            )
        elif args.csv:
            write_csv((record for record, _ in picked), sys.stdout, shown)
        else:
            _print_table((record for record, _ in picked), "" if args.all_repos else f"{root.as_posix()}/")
    finally:
        sys.stdout.flush()
        for log in logs:
            report_gaps(log)
    return 0


def _picked(logs: list[Log], args: argparse.Namespace, limit: int | None) -> Iterator[tuple[Record, str]]:
    picks = filter_of(args).picks

    def of_one(log: Log) -> Iterator[tuple[Record, str]]:
        found = ((record, log.line) for record in log.records(growing=args.follow) if picks(record))
        if not args.all_repos:
            return found
        named = ({**record, "repo": log.folder.parent.name.rpartition("-")[0]} for record, _ in found)
        return ((record, json.dumps(record)) for record in named)

    def fresh() -> Iterator[tuple[Record, str]]:
        return iter(heapq.merge(*map(of_one, logs), key=lambda pair: pair[0].get("time", "")))

    past = fresh()
    if limit:
        last = deque(enumerate(past, 1), limit)
        if last and last[-1][0] > limit:
            print(f"The last {limit} of {last[-1][0]} records. For all: --limit 0", file=sys.stderr)
        past = (found for _, found in last)
    yield from past
    while args.follow:
        sys.stdout.flush()
        time.sleep(POLL_SECONDS)
        yield from fresh()


def _print_table(records: Iterable[Record], root: str) -> None:
    """Line by line, with fixed widths, so that it can follow and never holds the log in memory."""
    line = "".join(f"%-{width}s  " for width in _COLUMNS.values()) + "%s\n"
    width = columns()
    painted = {outcome: coloured(word_for(outcome).ljust(_COLUMNS["outcome"])) for outcome in OUTCOMES}
    heading, write = line % (*_COLUMNS, "what"), sys.stdout.write
    for record in records:
        cells = [f"{value or '-'}" for value in map(record.get, _COLUMNS)]
        cells.append(_what(record, root))
        if not "".join(cells).isprintable():
            cells = [shown(cell).replace("\n", "\\n").replace("\t", " ") for cell in cells]
        stamp, agent, session, event, outcome, tool, what = cells
        when, short = _local_minute(stamp[:16]) + stamp[16:19], session[: _COLUMNS["session"]]
        start = line % (when, agent, short, event, painted.get(outcome, outcome), tool, "")
        room = width - len(line % (when, agent, short, event, word_for(outcome), tool, "")) + 1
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


def _what(record: Record, root: str) -> str:
    paths = (path.removeprefix(root) for path in record.get("paths") or ())
    subject = record.get("command") or " ".join(paths) or record.get("url") or record.get("prompt")
    notes = [f"{hook['name']} {hook['failure']}" for hook in record.get("hooks") or () if "failure" in hook]
    if not notes and record.get("reason"):
        notes.append(record["reason"])
    for run in record.get("hooks") or ():
        notes += [f"would {word_for(run['would'])}: {run.get('reason') or run['name']}"] if "would" in run else []
    subject = f"[{record['repo']}] {subject or ''}" if "repo" in record else subject
    if record.get("paused"):
        notes.append("paused")
    return f"{subject or ''}  # {'; '.join(notes)}".strip() if notes else str(subject or "")


@lru_cache(maxsize=1)
def _local_minute(utc: str) -> str:
    try:
        return datetime.fromisoformat(f"{utc}Z").astimezone().isoformat(" ")[5:16]
    except (ValueError, OverflowError):
        return utc
