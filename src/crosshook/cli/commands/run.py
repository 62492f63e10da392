import argparse
import sys

from crosshook.cli.options import scope_of
from crosshook.cli.output import is_typed_at, print_to_stderr, shown
from crosshook.commands.sandbox import bubblewrap
from crosshook.commands.sandbox.accepting import Policy, accept, policy_of
from crosshook.config import Scope
from crosshook.runtime.errors import CrosshookError
from crosshook.runtime.undo.places import unfit


def add_run_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--repo", metavar="DIR", help="the project (default: the enclosing repo)")
    parser.add_argument("command", nargs=argparse.REMAINDER, metavar="-- COMMAND", help="an agent, or anything else")


def run_run(args: argparse.Namespace) -> int:
    command = args.command[1:] if args.command[:1] == ["--"] else args.command
    if not command or not command[0]:
        raise CrosshookError("name a command to run, as in: crosshook run -- claude")
    project = scope_of(args)
    bwrap = bubblewrap.require(project.root)
    if why := unfit(str(project.root)):
        raise CrosshookError(f"nothing was run, since all of the project can be written, and {why}")
    from crosshook.commands.sandbox.running import run  # which only Linux can import

    ending = run(bwrap, project.root, _agreed(project), command)
    for note in ending.notes:
        print_to_stderr(note)
    return ending.code


def _agreed(project: Scope) -> Policy:
    policy = policy_of(project)
    if not (policy.waiting or policy.dropped):
        return policy
    print_to_stderr("crosshook: this repo asks that commands may also reach:")
    for path, origin in policy.waiting:
        print(f"  {shown(path)}  ({shown(origin)})", file=sys.stderr)
    for path in policy.dropped:
        print(f"  {shown(path)}  (it was under hide)", file=sys.stderr)
    if is_typed_at() and sys.stderr.isatty():
        print("Accept that, from now on? [y/N] ", end="", file=sys.stderr, flush=True)
        if sys.stdin.readline().strip().lower() in ("y", "yes"):
            accept(project, policy)
            return policy_of(project)
    print_to_stderr("It runs without that. To accept it, run this at a terminal: crosshook run -- true")
    return policy
