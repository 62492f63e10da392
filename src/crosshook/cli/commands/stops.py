"""`why` and `allow`."""

import argparse
from datetime import datetime

from crosshook import stops
from crosshook.cli.options import add_common, scope_of
from crosshook.cli.output import is_typed_at, print_json, print_lines, print_table
from crosshook.runtime.errors import CrosshookError
from crosshook.runtime.store.records import Grant


def add_why_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("id", nargs="?", metavar="ID", help="default: the latest stop in this repo")
    add_common(parser)


def run_why(args: argparse.Namespace) -> int:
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


def add_allow_arguments(parser: argparse.ArgumentParser) -> None:
    what = parser.add_mutually_exclusive_group(required=True)
    what.add_argument("id", nargs="?", metavar="ID", help="the id at the end of the stop's reason")
    what.add_argument("--list", action="store_true", help="show what is allowed now")
    what.add_argument("--revoke", metavar="ID", help="take a grant back")
    length = parser.add_mutually_exclusive_group()
    length.add_argument("--for", dest="length", metavar="TIME", help="for that long, such as 30m or 2d; not just once")
    length.add_argument("--always", action="store_true", help="until it is revoked")
    add_common(parser, writes=True)


def run_allow(args: argparse.Namespace) -> int:
    if (args.length or args.always) and not args.id:
        raise CrosshookError("--for and --always go with an ID")
    if args.list:
        return _list(args)
    if args.revoke:
        revoked = stops.revoke(args.revoke, dry_run=args.dry_run)
        verb = "Would revoke" if args.dry_run else "Revoked"
        print_json(revoked) if args.json else print_lines([f"{verb}: {revoked['call']}"])
        return 0
    seconds = None if args.always else stops.seconds_in(args.length) if args.length else 0
    given = stops.allow(args.id, seconds, at_a_terminal=is_typed_at(), dry_run=args.dry_run)
    if args.json:
        print_json(given)
    else:
        print_lines([f"{'Would allow' if args.dry_run else 'Allowed'} {_length(given)}: {given['call']}"])
        print("Tell the agent to try that call again.")
    return 0


def _list(args: argparse.Namespace) -> int:
    given = stops.grants(args.repo)
    if args.json:
        print_json(given)
    elif given:
        print_table(("id", "allowed", "call", "repo"), ((g["id"], _length(g), g["call"], g["root"]) for g in given))
    else:
        print("Nothing is allowed.")
    return 0


def _length(given: Grant) -> str:
    if given["expires"] is None:
        return "until it is revoked"
    until = f"{datetime.fromtimestamp(given['expires']):%Y-%m-%d %H:%M}"
    return f"once, before {until}" if given["once"] else f"until {until}"
