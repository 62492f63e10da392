"""`add`, `update` and `remove`."""

import argparse

from crosshook import packs
from crosshook.cli.options import add_common, scope_of
from crosshook.cli.output import print_json, print_lines, print_table
from crosshook.cli.syncing import print_result, result_json
from crosshook.commands.packs.changing import PackChange
from crosshook.commands.packs.outdated import standings
from crosshook.commands.packs.review import Difference
from crosshook.config.pack_sources import without_logins
from crosshook.runtime.errors import CrosshookError

_MOST_FILES = 20


def add_add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("source", metavar="SOURCE", help="a git URL or a folder; URL//policy is a folder in a repo")
    parser.add_argument("--rev", metavar="R", help="a tag, branch or commit (default: the default branch)")
    parser.add_argument("--name", metavar="N", help="default: the last part of the source")
    add_common(parser, writes=True, user=True)


def run_add(args: argparse.Namespace) -> int:
    return print_change(
        packs.add(args.source, scope_of(args), rev=args.rev, name=args.name, dry_run=args.dry_run), args
    )


def add_update_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", nargs="?", metavar="NAME", help="default: every pack")
    parser.add_argument("--rev", metavar="R", help="move to this tag, branch or commit")
    parser.add_argument("--check", action="store_true", help="write nothing, and exit 1 if a pack is behind its source")
    add_common(parser, writes=True, user=True)


def run_update(args: argparse.Namespace) -> int:
    if args.check:
        return _check(args)
    return print_change(packs.update(args.name, scope_of(args), rev=args.rev, dry_run=args.dry_run), args)


def _check(args: argparse.Namespace) -> int:
    if args.rev is not None:
        raise CrosshookError("--check moves nothing, so it takes no --rev. To see what a rev would change: --dry-run")
    found = standings(args.name, scope_of(args))
    states = {each.state for each in found}
    if args.json:
        print_json({"up_to_date": states <= {"current"}, "packs": found})
    elif found:
        rows = ((each.name, each.rev or (each.commit or "-")[:12], each.state) for each in found)
        print_table(("pack", "revision", "state"), rows)
        said = [f"{each.name}: {each.what}" for each in found if each.state != "current"]
        print_lines(["", *(said or ["Every pack is up to date."])])
    else:
        print("There is no pack to check.")
    return 1 if "behind" in states else 2 if "unknown" in states else 0


def add_remove_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", metavar="NAME", help="the pack")
    add_common(parser, writes=True, user=True)


def run_remove(args: argparse.Namespace) -> int:
    return print_change(packs.remove(args.name, scope_of(args), dry_run=args.dry_run), args)


def print_change(change: PackChange, args: argparse.Namespace) -> int:
    tables = [{**table, "source": without_logins(table["source"])} for table in change.packs]
    if args.json:
        differences = [each._asdict() for each in change.differences]
        print_json({"packs": tables, "policy": differences, **result_json(change.synced, args.dry_run)})
        return 1 if change.synced.findings else 0
    for table in tables:
        at = " ".join(filter(None, (table.get("rev"), table.get("commit", "")[:12])))
        print_lines([f"Pack {table['name']}: {table['source']}" + (f" at {at}" if at else "")])
    files = [each for each in change.differences if each.what.startswith("file ")]
    policy = [each for each in change.differences if each not in files]
    _section("Changes to the policy", [each for each in policy if not each.loosens])
    _section(
        "Read these with care: each approves, allows, runs code or drops a check",
        [each for each in policy if each.loosens],
    )
    _section("Files", files[:_MOST_FILES])
    print_lines([*[f"  and {len(files) - _MOST_FILES} more"] * (len(files) > _MOST_FILES), ""])
    print_result(change.synced, args.dry_run)
    return 1 if change.synced.findings else 0


def _section(title: str, differences: list[Difference]) -> None:
    if differences:
        several = len({each.layer for each in differences}) > 1
        lines = (f"  {each.sign} {f'[{each.layer}] ' * several}{each.what}" for each in differences)
        print_lines(["", f"{title}:", *lines])
