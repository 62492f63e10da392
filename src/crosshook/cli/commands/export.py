from __future__ import annotations

import argparse
import logging
import os
import sys

from crosshook.cli.options import add_common, scope_of
from crosshook.cli.output import print_json
from crosshook.cli.records import report_gaps
from crosshook.reports.audit.exporting import export
from crosshook.reports.audit.reading import Log


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--endpoint", metavar="URL", help="the receiver (default: OTEL_EXPORTER_OTLP_ENDPOINT)")
    parser.add_argument("--from-start", action="store_true", help="send everything again")
    parser.add_argument("--dry-run", action="store_true", help="count the spans, and send nothing")
    add_common(parser)


def run(args: argparse.Namespace) -> int:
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
