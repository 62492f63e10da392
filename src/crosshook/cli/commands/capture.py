import argparse
from collections.abc import Sequence

from crosshook.adapters.registry import every_agent, select
from crosshook.cli.options import add_agents, add_common, add_list, scope_of
from crosshook.cli.output import print_json, print_lines, print_table
from crosshook.cli.syncing import print_wiring
from crosshook.config import Scope
from crosshook.evidence import capture
from crosshook.reports.status import rows
from crosshook.rig import runnable_agents
from crosshook.runtime.builtins.capture import VERSION
from crosshook.runtime.errors import CrosshookError


def add_capture_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "action",
        choices=("detect", "install", "report", "uninstall"),
        help="list the agents here, start recording, print the shapes, or stop",
    )
    add_agents(parser, "detected for install, else all", "named")
    add_list(parser, "--agents", "AGENT", "the same, as a flag")
    add_common(parser, writes=True, user=True)


def run_capture(args: argparse.Namespace) -> int:
    scope = scope_of(args)
    agents = [*args.agents, *args.named] or ["detected" if args.action == "install" else "all"]
    if args.action == "detect":
        _detect(args.json)
    elif args.action == "report":
        _report(scope, select(agents), args.json)
    elif args.action == "install":
        if not select(agents):
            raise CrosshookError("no agent was found on this machine. Name one: crosshook capture install cursor")
        outcome = capture.install(agents, scope, dry_run=args.dry_run)
        outcome.notes.append("Use the agent as usual, then run: crosshook capture report")
        print_wiring(outcome, rows(outcome, select(agents), capture.NAME), args, list_files=False)
    else:
        outcome = capture.uninstall(select(agents).listed, scope, dry_run=args.dry_run)
        if capture.folder(scope).exists():
            outcome.notes.append(f"The shapes stay in {capture.folder(scope)}")
        print_wiring(outcome, [], args)
    return 0


def _detect(as_json: bool) -> None:
    found = [each.id for each in every_agent() if each.has_hooks and each.is_installed()]
    ways = {
        agent: f"crosshook {'witness' if agent in runnable_agents() else 'capture install'} {agent}" for agent in found
    }
    if as_json:
        print_json([{"agent": agent, "command": way} for agent, way in ways.items()])
    elif ways:
        print_table(("agent", "to measure it"), ways.items())
    else:
        print("No agent with hooks was found on this machine.")


def _report(scope: Scope, agents: Sequence[str], as_json: bool) -> None:
    shapes = [shape for shape in capture.shapes(scope) if shape.agent in agents]
    if as_json:
        print_json({"version": VERSION, "shapes": shapes})
        return
    for shape in shapes:
        title = " ".join(filter(None, (shape.agent, shape.native_event, shape.tool)))
        fields = (f"  {path}: {' | '.join(types)}" for path, types in shape.fields.items())
        print_lines([title + ("" if shape.known else "  (new to the adapter)"), *fields, ""])
    if not shapes:
        print("Nothing has been captured. Run `crosshook capture install`, then use the agent.")
