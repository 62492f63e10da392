from __future__ import annotations

import argparse

from crosshook.cli.options import add_common, scope_of
from crosshook.cli.syncing import print_wiring
from crosshook.wiring import uninstall


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("agents", metavar="AGENTS", help="all, detected, or ids joined by commas")
    parser.add_argument("--name", metavar="N", help="only this hook (default: every hook)")
    add_common(parser, writes=True, user=True)


def run(args: argparse.Namespace) -> int:
    print_wiring(uninstall(args.agents, scope=scope_of(args), name=args.name, dry_run=args.dry_run), [], args)
    return 0
