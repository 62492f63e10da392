from __future__ import annotations

import argparse

from crosshook import packs
from crosshook.cli.options import add_common, scope_of
from crosshook.cli.summaries import print_change


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("source", metavar="SOURCE", help="a git URL or a folder; URL//policy is a folder in a repo")
    parser.add_argument("--rev", metavar="R", help="a tag, branch or commit (default: the default branch)")
    parser.add_argument("--name", metavar="N", help="default: the last part of the source")
    add_common(parser, writes=True, user=True)


def run(args: argparse.Namespace) -> int:
    return print_change(
        packs.add(args.source, scope_of(args), rev=args.rev, name=args.name, dry_run=args.dry_run), args
    )
