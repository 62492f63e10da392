from __future__ import annotations

import argparse

from crosshook import packs
from crosshook.cli.options import add_common, scope_of
from crosshook.cli.summaries import print_change


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", metavar="NAME", help="the pack")
    add_common(parser, writes=True, user=True)


def run(args: argparse.Namespace) -> int:
    return print_change(packs.remove(args.name, scope_of(args), dry_run=args.dry_run), args)
