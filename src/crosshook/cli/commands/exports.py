"""`report` and `export`."""

import argparse
import dataclasses
import json
import logging
import os
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

from crosshook.cli.options import add_common
from crosshook.cli.output import print_json, print_lines, print_to_stderr
from crosshook.cli.records import Sources, add_filters, add_sources, filter_of, unreadable_note
from crosshook.reports import cost
from crosshook.reports.audit import rendering
from crosshook.reports.audit.exporting import Export, export
from crosshook.reports.audit.filters import Filter
from crosshook.reports.audit.fleet import Fleet
from crosshook.reports.audit.reading import Log, Record
from crosshook.reports.audit.summary import Summary
from crosshook.reports.audit.undo_steps import Steps
from crosshook.runtime.errors import CrosshookError
from crosshook.runtime.store.folders import state_home
from crosshook.runtime.store.repos import is_inside
from crosshook.runtime.transcripts import counting_unreadable


def add_report_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "-o", "--out", "--output", metavar="FILE", help="default: beside the log, out of git's way; - to print it"
    )
    parser.add_argument("--dry-run", action="store_true", help="write nothing")
    parser.add_argument("--no-diffs", action="store_true", help="leave source text out of the page")
    add_filters(parser, of_calls=False)
    add_sources(parser, gathered=True)
    add_common(parser)


def run_report(args: argparse.Namespace) -> int:
    sources, wanted = Sources(args), filter_of(args)
    path = _place_for_the_page(args, sources)
    fleet, logged = None if sources.scope else Fleet(wanted.since), cost.Sessions()
    records = filter(wanted.picks, _telling(fleet, sources.records(), wanted) if fleet else sources.records())
    summary = Summary(logged.noting(records) if sources.scope else records)
    with counting_unreadable() as unreadable:
        days = _days(sources, wanted, logged)
    latest = sorted(summary.sessions.values(), key=lambda each: each.last)[-rendering.SESSIONS :]
    roots = [place.root for place in sources.places if place.root]
    html = rendering.render(
        summary,
        sources.scope.root if sources.scope else None,
        days,
        name=None if sources.scope else "the gathered logs" if sources.gathered else "every repo on this machine",
        fleet=fleet,
        steps=Steps(roots, [(each.agent, each.id) for each in latest], diffs=not args.no_diffs),
        gaps=[*sources.gaps(), *unreadable_note(len(unreadable))],
    )
    sources.report_gaps()
    for note in unreadable_note(len(unreadable)):
        print_to_stderr(note)
    if args.out == "-":
        print(html.encode("ascii", "xmlcharrefreplace").decode())  # standard output need not be UTF-8
        return 0
    if not args.dry_run:
        path.parent.mkdir(0o700, parents=True, exist_ok=True)
        path.touch(0o600)
        path.write_text(html, "utf-8", "replace")
    if args.json:
        counts = {"records": summary.records, "calls": summary.calls, "denials": summary.denied, "torn": sources.torn}
        copies = {"duplicates": sources.gathered.duplicates, "gaps": sources.gaps()} if sources.gathered else {}
        said = {"path": str(path), "written": not args.dry_run, **counts, **copies, **(fleet.facts() if fleet else {})}
        json.dump(said, sys.stdout, indent=2)  # piece by piece, as a large fleet's text is many megabytes
        print()
    else:
        print_lines([f"{'Would write' if args.dry_run else 'Wrote'} {path}"])
    return 0


def _place_for_the_page(args: argparse.Namespace, sources: Sources) -> Path:
    if not args.out:
        beside = sources.places[0].log.folder.parent if sources.scope else Path(state_home())
        return beside / ("gathered-report.html" if sources.gathered else "report.html")
    path = Path(args.out).absolute()
    if any(is_inside(str(path), str(log.folder)) for log in Log.of_every_repo()):
        raise CrosshookError(f"{path} is in an audit log's folder. Give --out another place")
    if args.out != "-" and path.is_file() and path.stat().st_size and not rendering.is_a_report(path):
        raise CrosshookError(f"{path} is not an earlier report, so it was left alone. Give --out another place")
    return path


def _telling(fleet: Fleet, records: Iterable[Record], wanted: Filter) -> Iterator[Record]:
    """A machine that has gone quiet has no record since then, so the fleet hears the earlier ones too."""
    picks = dataclasses.replace(wanted, since="").picks
    for record in records:
        if picks(record):
            fleet.add(record)
        yield record


def _days(sources: Sources, wanted: Filter, logged: cost.Sessions) -> dict[str, rendering.Day] | None:
    """Usage is in the agents' transcripts, which stay on their own machines."""
    if sources.gathered:
        return None
    if sources.scope:
        spent = cost.spending(sources.scope, wanted, logged)
    else:
        spent = cost.spending_in(sources.places, wanted, print_to_stderr)
    return {str(day.day): rendering.Day(day.dollars, day.tokens, day.partial) for day in cost.grouped(spent, ["day"])}


def add_export_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--endpoint", metavar="URL", help="the receiver (default: OTEL_EXPORTER_OTLP_ENDPOINT)")
    parser.add_argument("--from-start", action="store_true", help="send everything again")
    parser.add_argument("--dry-run", action="store_true", help="count the spans, and send nothing")
    add_sources(parser)
    add_common(parser)


def run_export(args: argparse.Namespace) -> int:
    sources = Sources(args)
    if args.endpoint:
        os.environ["OTEL_EXPORTER_OTLP_TRACES_ENDPOINT"] = (
            args.endpoint.rstrip("/").removesuffix("/v1/traces") + "/v1/traces"
        )
    logging.getLogger("opentelemetry").setLevel(logging.ERROR)  # each retry is a warning
    result = Export()
    for place in sources.places:
        part = export(place.log, from_start=args.from_start, dry_run=args.dry_run)
        place.log.torn = part.torn
        result = Export(result.spans + part.spans, part.complete, result.torn + part.torn)
        if not part.complete:
            break
    if args.json:
        print_json(result)
    else:
        print(f"{'Would send' if args.dry_run else 'Sent'} {result.spans} spans.")
    sources.report_gaps()
    if not result.complete:
        print("The receiver did not take the rest. Nothing is lost: the next export resumes here.", file=sys.stderr)
    return 0 if result.complete else 1
