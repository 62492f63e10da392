import argparse
import dataclasses
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from crosshook.adapters.registry import agent, select
from crosshook.cli.options import add_common, add_list
from crosshook.cli.output import print_command, print_diff, print_json, print_lines, print_table
from crosshook.commands.installing import listed_agents
from crosshook.config import Scope
from crosshook.editing import Plan
from crosshook.outputs.bundles.building import Bundle, build, write
from crosshook.outputs.bundles.plugin import Omission, Plugin
from crosshook.runtime.quoting import as_typed

_PARTS = ("hooks", "skill", "command", "subagent", "mcp", "instructions", "permissions")


def add_bundle_arguments(parser: argparse.ArgumentParser) -> None:
    what = parser.add_mutually_exclusive_group(required=True)
    what.add_argument("--out", metavar="DIR", help="where the plugins and the single file go")
    what.add_argument("--list", action="store_true", help="show each agent's plugin format, and build nothing")
    add_list(parser, "--agents", "ID", "the agents to build plugins for (default: all that have a format)")
    add_common(parser, writes=True)


def run_bundle(args: argparse.Namespace) -> int:
    if args.list:
        return _list_formats(select(args.agents or "all"), args.json)
    bundle = build(args.repo, args.agents or listed_agents(Scope.project(args.repo)) or "all")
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
        _print_steps(bundle, out)
        print_lines(_left_out(bundle))
        print("Nothing was written." if args.dry_run else f"{len(planned.changes)} files changed.")
    return 1 if bundle.omissions else 0


def _list_formats(agents: Sequence[str], as_json: bool) -> int:
    formats: list[dict[str, Any]] = []
    for name in agents:
        facts = agent(name).facts("bundle")
        known = {key: facts.get(key) for key in ("manifest", "marketplace", "basis")}
        carries = [part for part in _PARTS if part in facts]
        formats.append({"agent": name, **known, "carries": carries, "why_none": facts.get("none")})
    if as_json:
        print_json(formats)
    else:
        rows = (
            (each["agent"], each["manifest"] or "-", ", ".join(each["carries"]) or f"nothing: {each['why_none']}")
            for each in formats
        )
        print_table(("agent", "manifest", "its plugin carries"), rows)
    return 0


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


def _print_steps(bundle: Bundle, out: Path) -> None:
    print_lines([f"{bundle.about.name} {bundle.about.version}, in {out}", ""])
    for plugin in bundle.plugins:
        print(plugin.agent + ("" if plugin.basis == "live-run" else f" (not tried on the real agent: {plugin.basis})"))
        for command in plugin.install_commands(out):
            print_command(command, "  ")
        print_lines(f"  {step}" for step in [plugin.step(out)] if step)
    if bundle.single_file:
        print("any hook config")
        print_command(f"python3 {as_typed(out / bundle.single_file_name)} [AGENT [EVENT]]", "  ")


def _left_out(bundle: Bundle) -> Iterator[str]:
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
