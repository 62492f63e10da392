"""`add`, `update` and `remove`."""

import argparse

from crosshook import packs
from crosshook.cli.options import add_common, scope_of
from crosshook.cli.output import print_json, print_lines
from crosshook.cli.syncing import print_result, result_json
from crosshook.commands.packs.changing import PackChange
from crosshook.commands.packs.review import Difference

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
    add_common(parser, writes=True, user=True)


def run_update(args: argparse.Namespace) -> int:
    return print_change(packs.update(args.name, scope_of(args), rev=args.rev, dry_run=args.dry_run), args)


def add_remove_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", metavar="NAME", help="the pack")
    add_common(parser, writes=True, user=True)


def run_remove(args: argparse.Namespace) -> int:
    return print_change(packs.remove(args.name, scope_of(args), dry_run=args.dry_run), args)


def print_change(change: PackChange, args: argparse.Namespace) -> int:
    if args.json:
        differences = [each._asdict() for each in change.differences]
        print_json({"packs": change.packs, "policy": differences, **result_json(change.synced, args.dry_run)})
        return 1 if change.synced.findings else 0
    for table in change.packs:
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
