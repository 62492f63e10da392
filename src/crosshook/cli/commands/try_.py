import argparse
import json
import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from crosshook import Event, PayloadError, parse
from crosshook.adapters.registry import select
from crosshook.cli.options import add_common, add_list, scope_of
from crosshook.cli.output import print_json, print_lines, print_table
from crosshook.config import Scope
from crosshook.evidence.trying import (
    EXPECTATIONS,
    NO_SUCH_CALL,
    NOT_WIRED,
    Answer,
    named_session,
    scopes_in_force,
    trial_session,
    try_event,
)
from crosshook.reports.guard_explaining import RESTS_ON_STATE, rests_on_state
from crosshook.runtime import testing
from crosshook.runtime.decision import word_for
from crosshook.runtime.effects.branches import TRIAL_BRANCH
from crosshook.runtime.errors import CrosshookError
from crosshook.runtime.event import POST_TOOL, PRE_TOOL

_MOST_NAMED = 4


def add_try_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s (--shell | --write | --edit | --read | --fetch | --mcp | --prompt | ...) ..."
    call = parser.add_mutually_exclusive_group(required=True)
    call.add_argument("--shell", metavar="CMD", help="a shell command, which is never run")
    call.add_argument("--write", nargs=2, metavar=("PATH", "TEXT"), help="the agent writes this text to a file")
    call.add_argument(
        "--edit", nargs=3, metavar=("PATH", "OLD", "NEW"), help="the agent replaces OLD with NEW in a file"
    )
    call.add_argument("--read", metavar="PATH", help="the agent reads a file")
    call.add_argument("--fetch", metavar="URL", help="the agent fetches a web page")
    call.add_argument("--mcp", metavar="SERVER/TOOL", help="the agent calls an MCP tool")
    call.add_argument("--prompt", metavar="TEXT", help="the user sends this prompt")
    call.add_argument("--stop", action="store_true", help="the agent wants to end its turn")
    call.add_argument("--payload", metavar="FILE", help="an agent's own payload; - for standard input")
    parser.add_argument("--after", action="store_true", help="the tool has finished, in place of being about to run")
    parser.add_argument("--branch", metavar="NAME", help="have rules take the project to be on this git branch")
    parser.add_argument("--session", metavar="NAME", help="share what rules and handlers remember with other trials")
    add_list(parser, "--agents", "AGENT", "default: every agent that is wired")
    parser.add_argument("--expect", choices=EXPECTATIONS, metavar="OUTCOME", help="exit 1 on any other outcome")
    add_common(parser, user=True)


def run_try(args: argparse.Namespace) -> int:
    scope = scope_of(args)
    agents = select(args.agents or "all")
    event = _event(args, scope, agents)
    with _assuming(args.branch), trial_session(named_session(scope, args.session) if args.session else None):
        answers = try_event(event, agents, *scopes_in_force(scope))
    if args.agents in ([], ["all"]):
        answers = [answer for answer in answers if answer.outcome not in (NOT_WIRED, NO_SUCH_CALL)]
    if not answers:
        raise CrosshookError(f"no hook is wired for {event.event} in {scope.root}. See: crosshook install --help")
    failed = [answer.agent for answer in answers if args.expect and not answer.meets(args.expect)]
    if args.json:
        print_json(answers)
    else:
        _print(answers)
        print_lines([f"\n{RESTS_ON_STATE}"] if rests_on_state(event, scope.project_in_use()) else [])
        print_lines(
            [f"\nExpected {word_for(args.expect)} from working hooks; not so on: {', '.join(failed)}"] if failed else []
        )
    return 1 if failed or any(answer.broken for answer in answers) else 0


@contextmanager
def _assuming(branch: str | None) -> Iterator[None]:
    """The entries inherit this process's environment."""
    if branch:
        os.environ[TRIAL_BRANCH] = branch
    try:
        yield
    finally:
        os.environ.pop(TRIAL_BRANCH, None)


def _event(args: argparse.Namespace, scope: Scope, agents: Sequence[str]) -> Event:
    here = Path.cwd().resolve()
    cwd = str(here if scope.user or here.is_relative_to(scope.root) else scope.root)
    fields = {"cwd": cwd, "event": POST_TOOL if args.after else PRE_TOOL}
    if args.shell is not None:
        return testing.shell(args.shell, **fields)
    if args.write:
        return testing.write(*args.write, **fields)
    if args.edit:
        return testing.edit(*args.edit, **fields)
    if args.read is not None:
        return testing.read(args.read, **fields)
    if args.fetch is not None:
        return testing.fetch(args.fetch, **fields)
    if args.mcp is not None:
        server, _, tool = args.mcp.partition("/")
        if not (server and tool):
            raise CrosshookError("--mcp takes SERVER/TOOL, such as github/delete_repo")
        return testing.mcp(server, tool, None, **fields)
    if args.after:
        raise CrosshookError("--after goes with a tool call")
    if args.stop:
        return testing.stop(cwd=cwd)
    if args.prompt is not None:
        return testing.prompt(args.prompt, cwd=cwd)
    return _from_a_payload(args, agents)


def _from_a_payload(args: argparse.Namespace, agents: Sequence[str]) -> Event:
    data = sys.stdin.buffer.read() if args.payload == "-" else Path(args.payload).read_bytes()
    try:
        return _parsed(data, agents)
    except PayloadError as error:
        raise CrosshookError(f"{args.payload} is not an agent's payload: {error}") from None


def _parsed(data: bytes, agents: Sequence[str]) -> Event:
    try:
        return parse(data)
    except PayloadError:
        if len(agents) != 1:
            raise
        return parse(data, agents[0])


def _print(answers: list[Answer]) -> None:
    def detail(answer: Answer) -> str:
        rewritten = None if answer.updated_input is None else f"runs {json.dumps(answer.updated_input)}"
        context = answer.context and f"context: {answer.context}"
        would = answer.would and f"would {word_for(answer.would)}, but only observes"
        return "; ".join(filter(None, (answer.reason and answer.reason.partition("\n")[0], rewritten, context, would)))

    agreeing: dict[tuple[str, str], list[str]] = {}
    for answer in answers:
        agreeing.setdefault((word_for(answer.outcome), detail(answer)), []).append(answer.agent)
    unanimous = len(agreeing) == 1 and len(answers) > _MOST_NAMED
    rows = ((f"all {len(ids)} agents" if unanimous else ", ".join(ids), *said) for said, ids in agreeing.items())
    print_table(("agent", "outcome", "reason"), rows)
    further = (answer.reason.partition("\n")[2] for answer in answers if answer.reason)
    printed = (answer.stderr for answer in answers if answer.stderr.strip() != (answer.reason or ""))
    lines = (text.rstrip().lstrip("\n").replace(os.getcwd() + os.sep, "") for text in (*printed, *further))
    print_lines(f"\n{text}" for text in dict.fromkeys(lines) if text)
