from __future__ import annotations

import argparse

from crosshook.cli.options import add_common, add_list, scope_of
from crosshook.cli.syncing import print_wiring
from crosshook.config.hooks import default_name
from crosshook.wiring import install
from crosshook.wiring.agents import select
from crosshook.wiring.status import rows


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("agents", metavar="AGENTS", help="all, detected, or ids joined by commas")
    parser.add_argument("command", metavar="COMMAND", help='such as "python3 my_handler.py", or builtin:guard')
    add_list(parser, "--events", "E", "default: pre_tool, or a built-in's own")
    add_list(parser, "--tools", "K", "only these kinds: shell write edit read search fetch mcp other; or all")
    parser.add_argument("--name", metavar="N", help="default: the script's stem")
    parser.add_argument("--timeout", metavar="S", type=float, help="seconds (default: 10)")
    parser.add_argument(
        "--on-error", choices=("deny", "allow"), help="what a broken hook means at a gate (default: deny)"
    )
    add_common(parser, writes=True, user=True)


def run(args: argparse.Namespace) -> int:
    scope = scope_of(args)
    asked = select(args.agents)
    outcome = install(
        args.agents,
        args.command,
        scope=scope,
        events=args.events,
        tools=args.tools,
        name=args.name,
        timeout=args.timeout,
        on_error=args.on_error,
        dry_run=args.dry_run,
    )
    found = rows(outcome, asked, args.name or default_name(args.command.strip()))
    wired = any(row.file for row in found)
    print_wiring(outcome, sorted(found, key=lambda row: row.file is None), args, list_files=False)
    if not args.json and not asked:
        print("No agent was found on this machine. Name one, or use: all")
    if not args.json and wired and outcome.changes and not (args.dry_run or scope.user):
        print("Commit crosshook.toml, .crosshook/ and the agents' files: a clone then needs only python3.")
    return 0 if wired else 1
