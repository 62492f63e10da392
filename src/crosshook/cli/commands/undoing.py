"""`changes` and `undo`."""

import argparse
import json
import os
from dataclasses import asdict
from datetime import datetime

from crosshook.cli.options import add_common
from crosshook.cli.output import is_typed_at, print_diff, print_json, print_lines, print_verbatim
from crosshook.commands import undoing
from crosshook.reports.audit.filters import moment
from crosshook.reports.changes import ChangedFile, StepReport, changes
from crosshook.runtime.undo import places

_MOST_FILES = 10
_DONE = {"write": "restored", "edit": "restored", "delete": "removed"}


def add_changes_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("step", nargs="?", metavar="STEP", help="only this step, with all its files")
    parser.add_argument("--session", metavar="S", help="only this session; the start of its id will do")
    parser.add_argument("--since", metavar="T", help="an age such as 2h, or a date")
    parser.add_argument("--diff", action="store_true", help="show what changed in each file")
    add_common(parser)


def run_changes(args: argparse.Namespace) -> int:
    root = undoing.project_of(args.repo)
    steps = changes(root, args.step, session=args.session, since=args.since and moment(args.since), diff=args.diff)
    if args.json:
        for each in steps:
            print(json.dumps(asdict(each)))
    elif not steps:
        unkept = places.fault_of(root) or "no agent has run here with builtin:undo, which crosshook init wires"
        print_lines(["No changes." if places.exists(root) else f"Nothing is kept of {root}: {unkept}."])
    else:
        for each in steps:
            _print_step(each, whole=bool(args.step or args.diff))
    return 0


def _print_step(step: StepReport, *, whole: bool) -> None:
    who = f"{step.agent} {(step.session or '')[:8]}" if step.agent else "by hand"
    files = step.files if whole else step.files[:_MOST_FILES]
    lines = [f"{step.step}  {datetime.fromisoformat(step.time).astimezone():%Y-%m-%d %H:%M}  {who}  {step.call}"]
    lines += [f"    uncertain: {'; '.join(step.doubts)}"] * (not step.certain)
    lines += [f"    {each.action:6}  {_on_one_line(each.path)}{_remark(each)}" for each in files]
    if len(files) < len(step.files):
        lines.append(f"    and {len(step.files) - len(files):,} more: crosshook changes {step.step}")
    print_verbatim(lines)
    print_diff("".join(each.diff or "" for each in files))


def _on_one_line(path: str) -> str:
    return path.replace("\n", "\\n")


def _remark(file: ChangedFile) -> str:
    return "  (undone)" if file.undone else "" if file.kept else "  (no copy)"


def add_undo_arguments(parser: argparse.ArgumentParser) -> None:
    which = parser.add_mutually_exclusive_group()
    which.add_argument("step", nargs="?", metavar="STEP", help="default: the latest that has not been taken back")
    which.add_argument("--turn", action="store_true", help="all the steps of the latest turn")
    which.add_argument("--session", metavar="S", help="all the steps of this session")
    parser.add_argument("--path", action="append", default=[], metavar="P", help="only this file or folder")
    parser.add_argument("--force", action="store_true", help="also restore files that have changed since")
    add_common(parser, writes=True)


def run_undo(args: argparse.Namespace) -> int:
    root = undoing.project_of(args.repo)
    undone = undoing.undo(
        root,
        args.step,
        turn=args.turn,
        session=args.session,
        paths=[os.path.normpath(os.path.join(_start(root), path)) for path in args.path],
        force=args.force,
        at_a_terminal=is_typed_at(),
        dry_run=args.dry_run,
    )
    if args.json:
        print_json(undone)
        return int(bool(undone.left))
    would, files = "would have " * args.dry_run, undone.files if args.dry_run else undone.files[: _MOST_FILES * 3]
    print_verbatim(f"{would}{_DONE[each['action']]} {_on_one_line(each['path'])}" for each in files)
    print_lines([f"and {len(undone.files) - len(files):,} more"] * (len(files) < len(undone.files)))
    print_verbatim(f"left {_on_one_line(each['path'])}: {each['why']}" for each in undone.left)
    print_lines([*undone.doubts, _last_word(undone, args.dry_run)])
    return int(bool(undone.left))


def _start(root: str) -> str:
    """Where a relative path starts: the working folder, if that lies in the project."""
    try:
        here = os.getcwd()
    except FileNotFoundError:
        return root
    return here if os.path.join(here, "").startswith(os.path.join(root, "")) else root


def _last_word(undone: undoing.Undone, dry_run: bool) -> str:
    steps = f"step{'s' * (len(undone.undid) > 1)} {', '.join(map(str, undone.undid))}"
    if undone.step:
        return f"Took back {'part of ' * bool(undone.left)}{steps}. To redo: crosshook undo {undone.step}"
    return f"That is {steps}. Nothing was written." if dry_run else f"Nothing of {steps} was restored."
