"""`install` and `uninstall`."""

import argparse
import sys

from crosshook.adapters.registry import agent, select
from crosshook.cli.options import add_agents, add_common, add_list, add_no_bind, scope_of
from crosshook.cli.output import is_typed_at, print_lines
from crosshook.cli.syncing import print_wiring
from crosshook.commands.adopting import agentseam
from crosshook.commands.adopting.ejecting import clear_compiled_code, what_remains
from crosshook.commands.installing import install, listed_agents, uninstall
from crosshook.config import Hook
from crosshook.config.hooks import ALL, default_name
from crosshook.outputs.sync import SyncResult
from crosshook.reports.status import rows
from crosshook.runtime.errors import CrosshookError


def add_install_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "agents",
        nargs="+",
        metavar="AGENTS",
        help="all, detected, or ids with spaces or commas between them; optional if crosshook.toml has agents",
    )
    command = parser.add_argument(
        "command", metavar="COMMAND", help='such as "python3 my_handler.py", or builtin:guard'
    )
    command.required = False  # `run` moves a lone word here; nargs="?" would forbid flags between the two
    add_list(parser, "--events", "E", "default: pre_tool, or a built-in's own")
    add_list(parser, "--tools", "K", "only these kinds: shell write edit read search fetch mcp other; or all")
    parser.add_argument("--name", metavar="N", help="default: the script's stem")
    parser.add_argument("--timeout", metavar="S", type=float, help="seconds (default: 10)")
    parser.add_argument(
        "--on-error", choices=("deny", "allow"), help="what a broken hook means at a gate (default: deny)"
    )
    parser.add_argument("--protocol", metavar="AGENT", help="the agent that the script was written for")
    parser.add_argument("--matcher", metavar="M", help="only these tools, such as 'Write|Edit'")
    add_list(parser, "--paths", "P", "only calls that touch these paths, or run there")
    parser.add_argument("--mode", choices=("enforce", "observe"), help="observe: only log what it would have done")
    parser.add_argument(
        "--replace-agentseam", action="store_true", help="take out agentseam's entries that run the same script"
    )
    add_no_bind(parser)
    add_common(parser, writes=True, user=True)


def run_install(args: argparse.Namespace) -> int:
    scope = scope_of(args)
    if args.command is None:
        args.agents, args.command = listed_agents(scope), args.agents[0]
        if not args.agents or _names_agents(args.command):
            raise CrosshookError("give AGENTS and COMMAND, or COMMAND alone once crosshook.toml has a top-level agents")
    if len(args.agents) > 1 and _names_agents(args.command):
        raise CrosshookError(f"{args.command} is an agent. Give the COMMAND too, right after the agents")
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
        protocol=args.protocol,
        matcher=args.matcher,
        paths=args.paths,
        mode=args.mode,
        dry_run=args.dry_run,
        no_bind=args.no_bind,
    )
    name = args.name or default_name(args.command.strip())
    found = rows(outcome, asked, name)
    if hook := next((each for each in outcome.config.hooks if each.name == name), None):
        in_force = [row.agent for row in found if row.in_force and not row.lapsed]
        _offer_to_replace_agentseam(outcome, hook, in_force, args)
        if args.replace_agentseam:
            _say_what_agentseam_keeps(outcome, hook, [row.agent for row in found if row.file], in_force)
    wired = any(row.file for row in found)
    print_wiring(outcome, sorted(found, key=lambda row: row.file is None), args, list_files=False)
    if not args.json and not asked:
        print("No agent was found on this machine. Name one, or use: all")
    if not args.json and wired and outcome.changes and not (args.dry_run or scope.user):
        print("Commit crosshook.toml, .crosshook/ and the agents' files: a clone then needs only python3.")
    return 0 if wired else 1


def _offer_to_replace_agentseam(synced: SyncResult, hook: Hook, wired: list[str], args: argparse.Namespace) -> None:
    scope = synced.config.scope
    entries = agentseam.superseded_entries(hook, wired, scope)
    if not entries:
        return
    files = ", ".join(dict.fromkeys(scope.shown(entry.path) for entry in entries))
    twice = f"agentseam's entries in {files} run this script too, so it runs twice."
    in_the_home = not scope.user and any(agent(entry.owner).home_only for entry in entries)
    reach = " Those in your home folder are for every repo, while crosshook's is for this one." * in_the_home
    can_ask = is_typed_at() and sys.stdout.isatty() and not (args.json or args.dry_run)
    if args.replace_agentseam or (can_ask and _agrees(twice + reach)):
        if not args.dry_run:
            agentseam.take_out(hook, wired, scope)
        synced.notes.append(f"{'Would take' if args.dry_run else 'Took'} agentseam's entries out of {files}.{reach}")
    else:
        synced.notes.append(f"{twice}{reach} To take them out, repeat this command with --replace-agentseam.")


def _say_what_agentseam_keeps(synced: SyncResult, hook: Hook, wired: list[str], in_force: list[str]) -> None:
    scope = synced.config.scope
    replaced = {entry.path for entry in agentseam.superseded_entries(hook, in_force, scope)}
    kept = [entry.path for entry in agentseam.superseded_entries(hook, wired, scope) if entry.path not in replaced]
    if kept:
        files = ", ".join(dict.fromkeys(map(scope.shown, kept)))
        synced.notes.append(
            f"agentseam's entries stay in {files}, since crosshook's own are not in force there yet. "
            "Once they are, repeat this command."
        )


def _agrees(situation: str) -> bool:
    print_lines([situation])
    try:
        return input("Take them out? [y/N] ").strip().lower() in ("y", "yes")
    except EOFError:
        return False


def _names_agents(word: str) -> bool:
    try:
        select(word)
    except CrosshookError:
        return False
    return True


def add_uninstall_arguments(parser: argparse.ArgumentParser) -> None:
    add_agents(parser)
    parser.add_argument("--name", metavar="N", help="only this hook (default: every hook)")
    add_common(parser, writes=True, user=True)


def run_uninstall(args: argparse.Namespace) -> int:
    scope = scope_of(args)
    synced = uninstall(args.agents, scope=scope, name=args.name, dry_run=args.dry_run)
    if not synced.wiring.hooks and not args.dry_run:
        clear_compiled_code(scope)
    if args.name is None and ALL in select(args.agents).words:
        synced.notes.extend(what_remains(synced))
    print_wiring(synced, [], args)
    return 0
