from __future__ import annotations

import argparse
import dataclasses
import shlex
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from crosshook.bundles import Bundle, Omission, Plugin, build, write
from crosshook.cli.options import add_common, add_list
from crosshook.cli.output import print_diff, print_json, print_lines
from crosshook.editing import Plan


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--out", required=True, metavar="DIR", help="where the plugins and the single file go")
    add_list(parser, "--agents", "ID", "the agents to build plugins for (default: all that have a format)")
    add_common(parser, writes=True)


def run(args: argparse.Namespace) -> int:
    bundle = build(args.repo, args.agents or "all")
    planned = write(bundle, args.out, dry_run=args.dry_run)
    out = planned.root
    if args.json:
        print_json(
            {
                **dataclasses.asdict(bundle.about),
                "written": not args.dry_run,
                "changed_files": len(planned.changes),
                "plugins": [_described(each, out) for each in bundle.plugins],
                "single_file": out / bundle.single_file_name if bundle.single_file else None,
                "omissions": bundle.omissions,
                "skipped": bundle.skipped,
                "notes": bundle.notes,
            }
        )
    else:
        if args.dry_run:
            print_diff(_diff(planned, bundle))
        print_lines(_report(bundle, out))
        print("Nothing was written." if args.dry_run else f"{len(planned.changes)} files changed.")
    return 1 if bundle.omissions else 0


def _described(plugin: Plugin, out: Path) -> dict[str, Any]:
    return {
        "agent": plugin.agent,
        "folder": out / plugin.folder,
        "basis": plugin.basis,
        "install": plugin.install_commands(out),
        "step": plugin.step(out),
        "validate": plugin.validate_command(out),
    }


def _diff(planned: Plan, bundle: Bundle) -> str:
    """Without the copies of the runtime, which would bury the rest."""
    bulky = (planned.ledger, planned.root / bundle.single_file_name)
    changes = [
        change
        for change in planned.changes
        if change.path not in bulky and (".crosshook" not in change.path.parts or change.path.name == "hooks.json")
    ]
    return planned._replace(changes=changes).diff()


def _report(bundle: Bundle, out: Path) -> Iterator[str]:
    yield f"{bundle.about.name} {bundle.about.version}, in {out}\n"
    for plugin in bundle.plugins:
        yield plugin.agent + ("" if plugin.basis == "live-run" else f" (not tried on the real agent: {plugin.basis})")
        yield from (f"  {line}" for line in [*plugin.install_commands(out), plugin.step(out)] if line)
    if bundle.single_file:
        yield f"any hook config\n  python3 {shlex.quote(str(out / bundle.single_file_name))} [AGENT [EVENT]]"
    for heading, omissions in (("No plugin for:", bundle.skipped), ("Not carried:", bundle.omissions)):
        if omissions:
            yield f"\n{heading}"
            yield from _grouped(omissions)
    yield from ["", *bundle.notes]


def _grouped(omissions: list[Omission]) -> Iterator[str]:
    groups: dict[tuple[str, str], list[str]] = {}
    for each in omissions:
        groups.setdefault((each.part, each.reason), []).append(each.agent)
    for (part, reason), agents in groups.items():
        yield f"  {', '.join(agents)}: {'' if part == 'plugin' else f'{part}: '}{reason}"
