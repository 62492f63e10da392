"""The flags of the commands that read the audit log."""

from __future__ import annotations

import argparse
import sys

from crosshook.audit import Filter, Log, moment
from crosshook.config.hooks import names
from crosshook.runtime.decision import ALIASES, OUTCOMES
from crosshook.runtime.dialect import agent_ids
from crosshook.runtime.event import EVENTS, UNKNOWN


def add_filters(parser: argparse.ArgumentParser, *, of_calls: bool = True) -> None:
    listed = {"--agent": "agent ids", "--session": "the start of a session's id"}
    if of_calls:
        listed |= {"--event": "events", "--outcome": "final outcomes", "--tool": "tool names or kinds"}
    for flag, what in listed.items():
        parser.add_argument(flag, f"{flag}s", nargs="+", action="extend", default=[], help=f"only these: {what}")
    parser.add_argument("--since", metavar="WHEN", help="an age (30m, 2h, 7d), or a date or time")


def filter_of(args: argparse.Namespace) -> Filter:
    outcomes = names(getattr(args, "outcome", ()), (*OUTCOMES, *ALIASES), "outcome")
    return Filter(
        agents=names(args.agent, agent_ids(), "agent"),
        sessions=tuple(_split(args.session)),
        events=names(getattr(args, "event", ()), (*EVENTS, UNKNOWN), "event"),
        outcomes=[ALIASES.get(outcome, outcome) for outcome in outcomes],
        tools=[tool.lower() for tool in _split(getattr(args, "tool", []))],
        since=moment(args.since) if args.since else "",
    )


def _split(words: list[str]) -> list[str]:
    return [part for word in words for part in word.split(",") if part]


def report_gaps(log: Log) -> None:
    if log.torn:
        print(f"Skipped {log.torn} torn line{'s' * (log.torn > 1)}.", file=sys.stderr)
    if not log.exists():
        print("This repo has no audit log yet. To start one: crosshook install all builtin:log", file=sys.stderr)
