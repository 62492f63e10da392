from __future__ import annotations

import argparse
from datetime import datetime

from crosshook import stops
from crosshook.cli.options import add_common, scope_of
from crosshook.cli.output import print_json, print_lines


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("id", nargs="?", metavar="ID", help="default: the latest stop in this repo")
    add_common(parser)


def run(args: argparse.Namespace) -> int:
    told = stops.explain(args.id, scope_of(args))
    if args.json:
        print_json(told)
        return 0
    lines = [f"Stop {told.id}, {datetime.fromtimestamp(told.time):%Y-%m-%d %H:%M}, in {told.agent}", f"  {told.call}"]
    for cause in told.causes:
        place = f"{cause.layer}, {cause.file}:{cause.line}" if cause.line else f"{cause.layer}, {cause.file}"
        lines += ["", f"{cause.what} ({place})", *(f"  {line}" for line in cause.reason.splitlines())]
        lines.append(f"  To change it: {cause.change}")
    way = f"To let this one call through: crosshook allow {told.id}" if told.liftable else "This stop is final."
    print_lines([*lines, "", way])
    return 0
