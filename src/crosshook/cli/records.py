"""The flags of the commands that read the audit log."""

import argparse
import sys
from collections.abc import Iterator

from crosshook.cli.options import scope_of
from crosshook.config.hooks import names
from crosshook.reports.audit.filters import Filter, moment
from crosshook.reports.audit.gathered import Gathered
from crosshook.reports.audit.places import Place, every_place, records_of
from crosshook.reports.audit.reading import Log, Record
from crosshook.runtime.codec.dialect import agent_ids
from crosshook.runtime.decision import ALIASES, OUTCOMES
from crosshook.runtime.errors import CrosshookError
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


def add_sources(parser: argparse.ArgumentParser, *, gathered: bool = False) -> None:
    parser.add_argument("--all-repos", action="store_true", help="every repo that has run a hook on this machine")
    if gathered:
        said = "logs gathered from many machines: files, or folders of them"
        parser.add_argument("--from", nargs="+", action="extend", dest="gathered", metavar="PATH", help=said)


class Sources:
    """The logs that the flags name: those of `places` on this machine, or else `gathered` ones."""

    def __init__(self, args: argparse.Namespace) -> None:
        paths = getattr(args, "gathered", None)
        flags = {"--from": paths, "--all-repos": args.all_repos, "--repo": args.repo and paths}
        if len(given := [flag for flag, value in flags.items() if value]) > 1:
            raise CrosshookError(f"{given[0]} and {given[1]} name different logs; give one of them")
        self.gathered = Gathered(paths) if paths else None
        self.scope = None if given else scope_of(args)
        self.places = [Place(self.scope.root, Log(self.scope.root))] if self.scope else [] if paths else every_place()

    def records(self, *, growing: bool = False) -> Iterator[Record]:
        """Each time, from where the last left off."""
        if self.scope:
            return self.places[0].log.records(growing=growing)
        return self.gathered.records() if self.gathered else records_of(self.places, growing=growing)

    @property
    def torn(self) -> int:
        return self.gathered.gaps.torn.total() if self.gathered else sum(place.log.torn for place in self.places)

    def gaps(self) -> list[str]:
        if self.gathered:
            return self.gathered.gaps.sentences()
        return [f"Skipped {self.torn:,} torn line{'s' * (self.torn > 1)}."] * bool(self.torn)

    def report_gaps(self) -> None:
        for gap in self.gaps():
            print(gap, file=sys.stderr)
        if not (self.gathered or any(place.log.exists() for place in self.places)):
            which = "This repo has no" if self.scope else "No repo on this machine has an"
            print(f"{which} audit log yet. It starts with an agent's first call.", file=sys.stderr)
            print("If crosshook status does not list the log: crosshook install all builtin:log", file=sys.stderr)


def unreadable_note(count: int) -> list[str]:
    """For the lines of the agents' own transcripts."""
    lines = "1 line" if count == 1 else f"{count:,} lines"
    return [f"{lines} of the agents' transcripts could not be read, so something may be missing."] * bool(count)
