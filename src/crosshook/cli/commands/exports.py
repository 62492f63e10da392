"""`report` and `export`."""

import argparse
import logging
import os
import sys
from pathlib import Path

from crosshook.cli.options import add_common, scope_of
from crosshook.cli.output import print_json, print_lines
from crosshook.cli.records import add_filters, filter_of, report_gaps
from crosshook.reports import cost
from crosshook.reports.audit import rendering
from crosshook.reports.audit.exporting import export
from crosshook.reports.audit.reading import Log
from crosshook.reports.audit.summary import Summary


def add_report_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "-o", "--out", "--output", metavar="FILE", help="default: beside the log, out of git's way; - to print it"
    )
    parser.add_argument("--dry-run", action="store_true", help="write nothing")
    add_filters(parser, of_calls=False)
    add_common(parser)


def run_report(args: argparse.Namespace) -> int:
    scope, wanted = scope_of(args), filter_of(args)
    log, logged = Log(scope.root), cost.Sessions()
    summary = Summary(logged.noting(filter(wanted.picks, log.records())))
    days = cost.grouped(cost.spending(scope, wanted, logged), ["day"])
    html = rendering.render(
        summary, scope.root, {str(d.day): rendering.Day(d.dollars, d.tokens, d.partial) for d in days}, log.torn
    )
    report_gaps(log)
    if args.out == "-":
        print(html)
        return 0
    path = Path(args.out).absolute() if args.out else log.folder.with_name("report.html")
    if not args.dry_run:
        path.parent.mkdir(0o700, parents=True, exist_ok=True)
        path.touch(0o600)
        path.write_text(html, "utf-8", "replace")
    if args.json:
        print_json({"path": path, "written": not args.dry_run, "records": summary.records})
    else:
        print_lines([f"{'Would write' if args.dry_run else 'Wrote'} {path}"])
    return 0


def add_export_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--endpoint", metavar="URL", help="the receiver (default: OTEL_EXPORTER_OTLP_ENDPOINT)")
    parser.add_argument("--from-start", action="store_true", help="send everything again")
    parser.add_argument("--dry-run", action="store_true", help="count the spans, and send nothing")
    add_common(parser)


def run_export(args: argparse.Namespace) -> int:
    root = scope_of(args).root
    if args.endpoint:
        os.environ["OTEL_EXPORTER_OTLP_TRACES_ENDPOINT"] = (
            args.endpoint.rstrip("/").removesuffix("/v1/traces") + "/v1/traces"
        )
    logging.getLogger("opentelemetry").setLevel(logging.ERROR)  # each retry is a warning
    result = export(root, from_start=args.from_start, dry_run=args.dry_run)
    if args.json:
        print_json(result)
    else:
        print(f"{'Would send' if args.dry_run else 'Sent'} {result.spans} spans.")
    log = Log(root)
    log.torn = result.torn
    report_gaps(log)
    if not result.complete:
        print("The receiver did not take the rest. Nothing is lost: the next export resumes here.", file=sys.stderr)
    return 0 if result.complete else 1
