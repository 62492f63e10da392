from __future__ import annotations

import argparse
import json
import os
import sys
from pathlib import Path

from crosshook import Event, PayloadError, parse, testing
from crosshook.cli.options import add_common, add_list, scope_of
from crosshook.cli.output import print_json, print_lines, print_table
from crosshook.config import Scope
from crosshook.errors import CrosshookError
from crosshook.wiring.agents import select
from crosshook.wiring.trial import EXPECTATIONS, NO_SUCH_CALL, NOT_WIRED, Answer, try_event


def add_arguments(parser: argparse.ArgumentParser) -> None:
    call = parser.add_mutually_exclusive_group(required=True)
    call.add_argument("--shell", metavar="CMD")
    call.add_argument("--write", nargs=2, metavar=("PATH", "TEXT"))
    call.add_argument("--read", metavar="PATH")
    call.add_argument("--prompt", metavar="TEXT")
    call.add_argument("--payload", metavar="FILE", help="an agent's own payload; - for standard input")
    add_list(parser, "--agents", "AGENT", "default: every agent that is wired")
    parser.add_argument("--expect", choices=EXPECTATIONS, metavar="OUTCOME", help="exit 1 on any other outcome")
    add_common(parser, user=True)


def run(args: argparse.Namespace) -> int:
    scope = scope_of(args)
    agents = select(args.agents or "all")
    event = _event(args, scope, agents)
    answers = try_event(event, agents, scope)
    if args.agents in ([], ["all"]):
        answers = [answer for answer in answers if answer.outcome not in (NOT_WIRED, NO_SUCH_CALL)]
    if not answers:
        raise CrosshookError(f"no hook is wired for {event.event} in {scope.root}. See: crosshook install --help")
    failed = [answer.agent for answer in answers if args.expect and not answer.meets(args.expect)]
    if args.json:
        print_json(answers)
    else:
        _print(answers)
        print_lines([f"\nExpected {args.expect} from working hooks; not so on: {', '.join(failed)}"] if failed else [])
    return 1 if failed or any(answer.broken for answer in answers) else 0


def _event(args: argparse.Namespace, scope: Scope, agents: list[str]) -> Event:
    here = Path.cwd().resolve()
    cwd = str(here if scope.user or here.is_relative_to(scope.root) else scope.root)
    if args.shell is not None:
        return testing.shell(args.shell, cwd=cwd)
    if args.write:
        return testing.write(*args.write, cwd=cwd)
    if args.read is not None:
        return testing.read(args.read, cwd=cwd)
    if args.prompt is not None:
        return testing.prompt(args.prompt, cwd=cwd)
    data = sys.stdin.buffer.read() if args.payload == "-" else Path(args.payload).read_bytes()
    try:
        return _parsed(data, agents)
    except PayloadError as error:
        raise CrosshookError(f"{args.payload} is not an agent's payload: {error}") from None


def _parsed(data: bytes, agents: list[str]) -> Event:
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
        return "; ".join(filter(None, (answer.reason and answer.reason.partition("\n")[0], rewritten, context)))

    print_table(("agent", "outcome", "reason"), ((answer.agent, answer.outcome, detail(answer)) for answer in answers))
    further = (answer.reason.partition("\n")[2] for answer in answers if answer.reason)
    printed = (answer.stderr for answer in answers if answer.stderr.strip() != (answer.reason or ""))
    lines = (text.rstrip().replace(os.getcwd() + os.sep, "") for text in (*printed, *further))
    print_lines(f"\n{text}" for text in dict.fromkeys(lines) if text)
