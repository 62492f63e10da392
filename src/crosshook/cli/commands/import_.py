from __future__ import annotations

import argparse

from crosshook.cli.options import add_common, add_list, scope_of
from crosshook.cli.output import print_json, print_lines
from crosshook.cli.summaries import import_json, left_lines, taken_line
from crosshook.cli.syncing import print_result
from crosshook.commands.adopting.importing import import_config


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_list(parser, "--from", "A", "only these agents' config, or the folder of a Claude Code plugin")
    add_list(parser, "--agents", "A", "who gets it (default: those of crosshook.toml, or else those that show here)")
    add_common(parser, writes=True)


def run(args: argparse.Namespace) -> int:
    imported = import_config(scope_of(args), getattr(args, "from"), args.agents, dry_run=args.dry_run)
    synced = imported.synced
    if args.json:
        print_json(import_json(imported, args.dry_run))
    else:
        print_lines([taken_line(imported, args.dry_run), *left_lines(imported)])
        print_result(synced, args.dry_run, list_files=False)
        if synced.changes and not args.dry_run:
            print(f"Changed {len(synced.changes)} files. For what is now in force: crosshook status")
    return 1 if synced.findings else 0
