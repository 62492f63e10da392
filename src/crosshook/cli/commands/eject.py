from __future__ import annotations

import argparse

from crosshook.cli.options import add_common, scope_of
from crosshook.cli.output import print_json, print_lines
from crosshook.cli.syncing import print_result, result_json
from crosshook.commands.adopting.ejecting import eject


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_common(parser, writes=True, user=True)


def run(args: argparse.Namespace) -> int:
    synced = eject(scope_of(args), dry_run=args.dry_run)
    if args.json:
        print_json(result_json(synced, args.dry_run))
    elif not synced.changes:
        print_lines(["Nothing of crosshook's is here.", *synced.notes])
    else:
        if not args.dry_run:
            removed = sum(change.after is None for change in synced.changes)
            returned = len(synced.changes) - removed
            print(f"Removed {removed} of crosshook's files{f', and gave back {returned} of yours' * bool(returned)}.")
        print_result(synced, args.dry_run, list_files=False)
    return 0
