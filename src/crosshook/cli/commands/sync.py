import argparse
from collections.abc import Iterable
from typing import Any

from crosshook.adapters.registry import agent
from crosshook.cli.options import add_common, add_list, add_no_bind, scope_of
from crosshook.cli.output import print_json, print_lines
from crosshook.cli.syncing import drift_lines, in_sync_line, print_wiring, result_json
from crosshook.config import Scope
from crosshook.config.pack_copies import PackDrift
from crosshook.config.scope import is_stale, last_compiled
from crosshook.outputs.sync import SyncResult, sync
from crosshook.outputs.sync.binding import Cover
from crosshook.runtime.codec.dialect import agent_ids
from crosshook.runtime.errors import CrosshookError


def add_sync_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--check", action="store_true", help="write nothing, and exit 1 if any file has drifted")
    parser.add_argument("--bind", action="store_true", help="consent to the repo's scripts in your bound entries")
    add_no_bind(parser)
    parser.add_argument("--unbind", action="store_true", help="take this repo's bound entries out, and make no more")
    add_list(parser, "--require", "PACK", "with --check: fail unless NAME[@REV] or SOURCE[@REV] holds")
    parser.add_argument("--managed", action="store_true", help="build the tree that an administrator copies to /")
    parser.add_argument("--out", metavar="DIR", help="with --managed: the folder to build it in")
    parser.add_argument("--os", choices=("linux", "macos", "windows"), help="with --managed (default: this system)")
    add_common(parser, writes=True, user=True)


def run_sync(args: argparse.Namespace) -> int:
    if args.managed or args.out or args.os:
        from crosshook.cli.commands.sync_managed import run

        return run(args)
    scope = scope_of(args)
    if args.check and args.bind:
        raise CrosshookError("bound entries belong to one machine, so --check leaves them out; use: crosshook doctor")
    if args.bind and (args.no_bind or args.unbind):
        raise CrosshookError("--bind is the opposite of --no-bind and --unbind; give one of them")
    if args.require and not args.check:
        raise CrosshookError("--require goes with --check")
    wired_before = set() if args.check else _listening(last_compiled(scope).get("hooks", ()))
    try:
        synced = sync(
            scope,
            dry_run=args.dry_run or args.check,
            bind=args.bind,
            unbind=agent_ids() if args.unbind else (),
            team_only=args.check,
            cover=Cover(refused=args.no_bind or args.unbind),
        )
    except PackDrift as drift:
        if not args.check:
            raise
        said = {"in_sync": False, "written": False, "changes": [], "notes": [], "findings": [str(drift)]}
        print_json(said) if args.json else print_lines([f"drift: {drift}"])
        return 1
    if args.check:
        return _check(synced, args)
    from crosshook.reports.status import rows

    if synced.config.raw is None and not synced.changes:
        synced.notes.append(f"There is no {scope.shown(scope.source)}. To start one: crosshook init")
    if not scope.user and is_stale(Scope.home()):
        synced.notes.append("Your own config has changed too. To apply that: crosshook sync --user")
    found = rows(synced, [each.id for each in synced.agents])
    created = {scope.shown(change.path) for change in synced.changes if change.before is None}
    changed = {scope.shown(change.path) for change in synced.changes}
    regraded = {name for name, *_ in wired_before ^ _listening(synced.wiring.hooks)}
    news = [
        row
        for row in found
        if row.file in (None, *created)
        or row.lapsed
        or row.waiting
        or (row.file in changed and (agent(row.agent).host.id in regraded or not row.in_force))
    ]
    print_wiring(synced, found if args.json else news, args)
    return 1 if synced.findings else 0


def _listening(hooks: Iterable[Any]) -> set[tuple[str, str, str]]:
    """What a grade depends on: each agent and event, with what a broken hook means there."""
    return {
        (str(name), str(event), str(hook.get("on_error")))
        for hook in hooks
        if isinstance(hook, dict) and all(isinstance(hook.get(key), list) for key in ("agents", "events"))
        for name in hook["agents"]
        for event in hook["events"]
    }


def _check(synced: SyncResult, args: argparse.Namespace) -> int:
    for each in synced.plans:
        # A copy that was made on Windows lacks its executable bit. That is for the next sync to mend, and no drift.
        each.changes[:] = [change for change in each.changes if change.before != change.after]
    lacking: list[str] = []
    if args.require:
        from crosshook.reports.required_packs import unmet

        lacking += unmet(synced.config, args.require)
        synced.findings.extend(lacking)
    said = [*synced.notes, *synced.findings]
    if args.json:
        print_json({"in_sync": not synced.changes, **result_json(synced, dry_run=True)})
    elif synced.changes:
        print_lines([*drift_lines(synced), *said, f"To mend that: crosshook sync{' --user' if args.user else ''}"])
    else:
        print_lines([in_sync_line(synced), *said])
    return 1 if synced.changes or lacking else 0
