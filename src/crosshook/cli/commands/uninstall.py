from __future__ import annotations

import argparse

from crosshook.adapters.registry import select
from crosshook.cli.options import add_agents, add_common, scope_of
from crosshook.cli.syncing import print_wiring
from crosshook.commands.adopting.ejecting import what_remains
from crosshook.commands.caches import clear_compiled_code
from crosshook.commands.installing import uninstall
from crosshook.config.hooks import ALL


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_agents(parser)
    parser.add_argument("--name", metavar="N", help="only this hook (default: every hook)")
    add_common(parser, writes=True, user=True)


def run(args: argparse.Namespace) -> int:
    scope = scope_of(args)
    synced = uninstall(args.agents, scope=scope, name=args.name, dry_run=args.dry_run)
    if not synced.wiring.hooks and not args.dry_run:
        clear_compiled_code(scope)
    if args.name is None and ALL in select(args.agents).words:
        synced.notes.extend(what_remains(synced))
    print_wiring(synced, [], args)
    return 0
