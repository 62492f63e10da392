import argparse
import json
import re
import sys
from collections.abc import Iterator

from crosshook.cli.options import add_common, scope_of
from crosshook.cli.output import coloured, columns, print_lines, print_to_stderr, progress_bar, shown
from crosshook.cli.records import add_filters, filter_of, unreadable_note
from crosshook.reports.audit.filters import Filter
from crosshook.reports.audit.reading import Record
from crosshook.reports.replay import Replay
from crosshook.reports.replay.history import readable_agents
from crosshook.reports.replay.tallying import ReplaySummary
from crosshook.runtime.decision import DENY, ESCALATE, TRANSFORM, VOUCH, WARN, word_for
from crosshook.runtime.errors import CrosshookError
from crosshook.runtime.transcripts import counting_unreadable

_WOULD_BE = {DENY: "denied", ESCALATE: "asked about", TRANSFORM: "rewritten", WARN: "warned about", VOUCH: "approved"}


def add_replay_arguments(parser: argparse.ArgumentParser) -> None:
    parser.description = f"{parser.description}\nYour pre_tool handlers do run, and they see the disk as it is today."
    add_filters(parser, of_calls=False)
    parser.add_argument("--outcome", nargs="+", action="extend", default=[], help="only these: final outcomes")
    parser.add_argument(
        "--would", nargs="+", action="extend", default=[], help="only these: outcomes of hooks that only observe"
    )
    add_common(parser)


def run_replay(args: argparse.Namespace) -> int:
    with counting_unreadable() as unreadable:
        _replay(args)
    for note in unreadable_note(len(unreadable)):
        print_to_stderr(note)
    return 0


def _replay(args: argparse.Namespace) -> None:
    scope, wanted = scope_of(args), filter_of(args)
    readable = [agent.id for agent in readable_agents()]
    if unread := [agent for agent in wanted.agents if agent not in readable]:
        raise CrosshookError(f"the sessions of {', '.join(unread)} cannot be read. These can: {', '.join(readable)}")
    replay = Replay(scope, wanted)
    for note in _notes(replay):
        print_to_stderr(note)
    if args.json:
        sys.stdout.writelines(f"{json.dumps(record)}\n" for record in _records(replay, bar=not sys.stdout.isatty()))
    elif (summary := ReplaySummary(_records(replay, bar=True))).calls:
        _print_rules(summary, replay, str(scope.root))
        _print_totals(summary, wanted)
    else:
        is_filtered = args.agent or args.session or args.outcome or args.would or args.since
        print_lines([f"No {'such call' if is_filtered else 'call of a past session'} was found in {scope.root}."])


def _notes(replay: Replay) -> Iterator[str]:
    policy = replay.policy
    if not policy.hooks:
        yield "No rule or pre_tool hook is set up, so every call is allowed. Add a [[rule]] to crosshook.toml."
    if policy.handlers:
        yield f"No call is executed. Handlers do run, and see the disk as it is today: {', '.join(policy.handlers)}."
    if policy.left_out:
        yield f"Left out, as they run tests or need a live session: {', '.join(policy.left_out)}."


def _records(replay: Replay, *, bar: bool) -> Iterator[Record]:
    if not (bar and sys.stderr.isatty()):
        yield from replay.records()
        return
    with progress_bar("replaying", len(replay.histories)) as progress:
        yield from replay.records(progress)


def _print_rules(summary: ReplaySummary, replay: Replay, root: str) -> None:
    observing = {hook["name"] for hook in replay.policy.hooks if hook.get("mode") == "observe"}
    width = columns()
    for tally in summary.rules:
        hook = re.sub(r":\S*", "", tally.hook)  # The hooks that rules compile to all show as "rules".
        name = f"{hook}: {tally.rule}{' (only observes)' if tally.hook in observing else ''}"
        print(f"{tally.calls:>6,}  {coloured(word_for(tally.outcome).ljust(9))}  {_line(name, width - 19)}")
        for example in tally.examples:
            print(f"{'':21}{_line(example.replace(f' {root}/', ' '), width - 21)}")
    if summary.rules:
        print()


def _print_totals(summary: ReplaySummary, wanted: Filter) -> None:
    agents = ", ".join(agent for agent, _ in summary.agents.most_common())
    said = [f"{summary.outcomes[outcome]:,} {word}" for outcome, word in _WOULD_BE.items() if summary.outcomes[outcome]]
    seen = f"{_counted(summary.calls, 'call')} in {_counted(len(summary.sessions), 'session')} of {agents}."
    verdict = f"Under today's policy: {', '.join(said)}." if said else "Today's policy stops none of them."
    print_lines([f"{seen} {verdict}"])
    if wanted.outcomes or wanted.would:
        return
    if summary.stops:
        print("For each of them: crosshook replay --outcome deny ask --json")
    if summary.observed_stops:
        print(f"What only observes would stop {summary.observed_stops:,}: crosshook replay --would deny ask --json")


def _line(text: str, room: int) -> str:
    flat = shown(text).replace("\n", "\\n").replace("\t", " ")
    return flat if len(flat) <= room else f"{flat[: max(room, 20) - 3]}..."


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
