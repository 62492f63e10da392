"""The flags of the commands that read the audit log."""

import argparse
import sys

from crosshook.config.hooks import names
from crosshook.reports.audit.filters import Filter, moment
from crosshook.reports.audit.reading import Log
from crosshook.runtime.codec.dialect import agent_ids
from crosshook.runtime.decision import ALIASES, OUTCOMES
from crosshook.runtime.event import EVENTS, UNKNOWN


def add_filters(parser: argparse.ArgumentParser, *, of_calls: bool = True) -> None:
    listed = {"--agent": "agent ids", "--session": "the start of a session's id"}
    if of_calls:
        listed |= {"--event": "events", "--outcome": "final outcomes", "--tool": "tool names or kinds"}
        listed |= {
            "--hook": "names of hooks that objected, would have, or broke",
            "--rule": "names of rules",
            "--would": "what hooks that only observe would have made of the call",
        }
    for flag, what in listed.items():
        spellings = [flag] if flag == "--would" else [flag, f"{flag}s"]
        parser.add_argument(*spellings, nargs="+", action="extend", default=[], help=f"only these: {what}")
    parser.add_argument("--since", metavar="WHEN", help="an age (30m, 2h, 7d), or a date or time")


def filter_of(args: argparse.Namespace) -> Filter:
    return Filter(
        agents=names(args.agent, agent_ids(), "agent"),
        sessions=tuple(_split(args.session)),
        events=names(getattr(args, "event", ()), (*EVENTS, UNKNOWN), "event"),
        outcomes=_outcomes(getattr(args, "outcome", [])),
        would=_outcomes(getattr(args, "would", [])),
        hooks=_split(getattr(args, "hook", [])),
        rules=[*getattr(args, "rule", []), *_split(getattr(args, "rule", []))],
        tools=[tool.lower() for tool in _split(getattr(args, "tool", []))],
        since=moment(args.since) if args.since else "",
    )


def _outcomes(words: list[str]) -> list[str]:
    return [ALIASES.get(outcome, outcome) for outcome in names(words, (*OUTCOMES, *ALIASES), "outcome")]


def _split(words: list[str]) -> list[str]:
    return [part for word in words for part in word.split(",") if part]


def report_gaps(log: Log) -> None:
    if log.torn:
        print(f"Skipped {log.torn} torn line{'s' * (log.torn > 1)}.", file=sys.stderr)
    if not log.exists():
        print("This repo has no audit log yet. It starts with an agent's first call.", file=sys.stderr)
        print("If crosshook status does not list the log: crosshook install all builtin:log", file=sys.stderr)
