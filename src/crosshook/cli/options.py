"""The flags that commands share."""

import argparse

from crosshook.config import Scope
from crosshook.runtime.errors import CrosshookError


def add_common(parser: argparse.ArgumentParser, *, writes: bool = False, user: bool = False) -> None:
    """`--repo` and `--json`; `--dry-run` for a command that writes; `--user` where it applies."""
    parser.add_argument("--repo", metavar="DIR", help="the project (default: the enclosing repo)")
    parser.add_argument("--json", action="store_true", help="print JSON")
    if writes:
        parser.add_argument("--dry-run", action="store_true", help="show a diff, and write nothing")
    if user:
        parser.add_argument("--user", action="store_true", help="your own config, for every project")


def add_no_bind(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--no-bind", action="store_true", help="leave your home folder alone, now and from now on")


def add_list(parser: argparse.ArgumentParser, flag: str, metavar: str, help: str) -> None:
    """A list that takes spaces, commas, or the flag again. `registry.select` reads one of agents."""
    parser.add_argument(flag, nargs="+", action="extend", default=[], metavar=metavar, help=help)


def add_agents(parser: argparse.ArgumentParser, default: str = "", dest: str = "agents") -> None:
    """A list of agents as the last arguments. With `default`, which says what none means, it may be left out."""
    said = "all, detected, or ids with spaces or commas between them" + (f" (default: {default})" if default else "")
    parser.add_argument(dest, nargs="*" if default else "+", metavar="AGENTS", help=said)


def scope_of(args: argparse.Namespace) -> Scope:
    if not getattr(args, "user", False):
        return Scope.project(args.repo)
    if args.repo is not None:
        raise CrosshookError("--user and --repo name different places; give one of them")
    return Scope.home()
