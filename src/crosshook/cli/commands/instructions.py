import argparse
import sys
from pathlib import Path
from typing import Any

from crosshook.cli.options import add_common, add_list, scope_of
from crosshook.cli.output import is_typed_at, print_json, print_lines, print_table, print_verbatim
from crosshook.cli.syncing import print_result, result_json
from crosshook.commands.instructions import remove_instructions, set_instructions
from crosshook.config import Scope
from crosshook.editing import BEGIN, END, decode
from crosshook.editing.text import MAX_BYTES
from crosshook.outputs.instructions.claims import Coverage, deliver
from crosshook.outputs.instructions.loading import LoadedFile, loaded_files
from crosshook.outputs.instructions.settings import instructions_of
from crosshook.runtime.errors import CrosshookError


def add_instructions_arguments(parser: argparse.ArgumentParser) -> None:
    what = parser.add_mutually_exclusive_group()
    what.add_argument("--text", metavar="T", help="the instructions (default: standard input)")
    what.add_argument("--file", metavar="F", help="a file that holds them; sync follows one in the project")
    what.add_argument("--list", action="store_true", help="show what each agent is told today")
    what.add_argument("--remove", action="store_true", help="take them out, and restore the files")
    add_list(parser, "--agents", "A", "all (the default), detected, or ids")
    add_common(parser, writes=True, user=True)


def run_instructions(args: argparse.Namespace) -> int:
    scope = scope_of(args)
    if args.list:
        _print_loaded(loaded_files(args.agents or "all", scope=scope), scope, args.json)
        return 0
    if args.remove:
        outcome = remove_instructions(args.agents or "all", scope=scope, dry_run=args.dry_run)
    else:
        file = None if args.file in ("-", "/dev/stdin") else args.file
        text = _standard_input() if args.text is None and file is None else args.text
        outcome = set_instructions(text, file=file, agents=args.agents or None, scope=scope, dry_run=args.dry_run)
    coverage = deliver(instructions_of(outcome.config), scope).coverage
    if args.json:
        print_json({"agents": [_plain(each, scope) for each in coverage], **result_json(outcome, args.dry_run)})
    else:
        _print_coverage(coverage, scope)
        print_result(outcome._replace(findings=[]), args.dry_run)
    return 0


def _standard_input() -> str:
    if is_typed_at():
        raise CrosshookError("give the instructions with --text, with --file or on standard input; or use --list")
    data = sys.stdin.buffer.read(MAX_BYTES + 1)
    if len(data) > MAX_BYTES:
        raise CrosshookError(f"standard input is over the limit of {MAX_BYTES >> 20} MiB")
    return decode(data, Path("standard input")).text


def _plain(record: Coverage | LoadedFile, scope: Scope) -> dict[str, Any]:
    return {key: scope.shown(value) if isinstance(value, Path) else value for key, value in record._asdict().items()}


def _print_coverage(coverage: list[Coverage], scope: Scope) -> None:
    groups: dict[tuple[str, str], list[str]] = {}
    for each in coverage:
        file = scope.shown(each.file) if each.file else ""
        if each.via:
            said = f"{file}, by {'an import' if each.how == 'import' else 'a setting'} in {scope.shown(each.via)}"
        else:
            said = file if each.how == "reads" else f"{each.how}: {file or each.reason}"
        groups.setdefault((f"rule {each.rule}" if each.rule else "text", said), []).append(each.agent)
    for (what, said), agents in sorted(groups.items(), key=lambda group: (group[0][0] != "text", group[0])):
        print_lines([said if what == "text" else f"{what}, {said}", f"    {', '.join(agents)}"])
    if groups:
        print()


def _print_loaded(found: dict[str, list[LoadedFile]], scope: Scope, as_json: bool) -> None:
    if as_json:
        print_json([{"agent": agent, "files": [_plain(one, scope) for one in found[agent]]} for agent in found])
        return

    def label(source: LoadedFile) -> str:
        via = f" (through {scope.shown(source.via)})" if source.via else ""
        return scope.shown(source.file) + via + " (some paths)" * source.scoped

    print_table(("agent", "reads"), ((agent, ", ".join(map(label, found[agent])) or "nothing") for agent in found))
    for file, text in {source.file: source.text for sources in found.values() for source in sources}.items():
        lines = [line for line in text.strip().splitlines() if line.strip() not in (BEGIN, END)]
        print_verbatim(["", scope.shown(file), *(f"    {line}".rstrip() for line in lines)])
