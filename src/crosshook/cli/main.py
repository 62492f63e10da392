"""The `crosshook` command. Only the chosen command's module is imported, which keeps it quick."""

from __future__ import annotations

import argparse
import gc
import importlib
import os
import sys
from collections.abc import Sequence
from typing import Any, NoReturn

from crosshook import __version__
from crosshook.errors import CrosshookError, unknown

COMMANDS = {
    "install": "wire a handler into agents",
    "uninstall": "take hooks out",
    "sync": "make the files match crosshook.toml",
    "try": "send a call through the installed hooks, without executing it",
    "agents": "list the agents",
    "matrix": "show what each agent enforces",
    "doctor": "check whether the wiring works on this machine",
    "verify": "prove this repo's wiring on the real agents",
    "witness": "measure an agent, for the matrix",
    "capture": "record the shapes of payloads during real use",
    "instructions": "give every agent the same instructions",
    "permissions": "write permission rules in each agent's own form",
    "guard": "set up, check or question the built-in guard",
    "log": "read the audit log",
    "cost": "show tokens and money spent",
    "report": "write the audit log as one HTML page",
    "export": "send the audit log to an OpenTelemetry receiver",
    "bundle": "build each agent's plugin, and a single-file handler",
    "completion": "print a shell completion script",
    "schema": "print the JSON Schema of crosshook.toml",
}


class _Formatter(argparse.HelpFormatter):
    def __init__(self, prog: str) -> None:
        # Left to find the width itself, argparse imports shutil and with it every compression library.
        super().__init__(prog, width=(os.get_terminal_size(1).columns or 100) - 2 if os.isatty(1) else 100)


class _Parser(argparse.ArgumentParser):
    def __init__(self, **options: Any) -> None:
        super().__init__(**{"formatter_class": _Formatter, **options})

    def error(self, message: str) -> NoReturn:
        raise CrosshookError(f"{message}. See: {self.prog} --help")


def build_parser(wanted: Sequence[str]) -> argparse.ArgumentParser:
    """The parser, with the arguments of the `wanted` commands filled in."""
    parser = _Parser(prog="crosshook", description="Write a hook once, and run it in every coding agent.")
    parser.add_argument("--version", action="version", version=f"crosshook {__version__}")
    commands = parser.add_subparsers(metavar="COMMAND", title="commands")
    for name, summary in COMMANDS.items():
        if name in wanted or not wanted:
            command = commands.add_parser(name, help=summary, description=f"{summary[0].upper()}{summary[1:]}.")
        if name in wanted:
            module = importlib.import_module(f"crosshook.cli.commands.{'try_' if name == 'try' else name}")
            module.add_arguments(command)
            command.set_defaults(_run=module.run)
    return parser


def script() -> NoReturn:
    """The installed command. Garbage collection would take a fifth of a short run, most of it at exit."""
    gc.set_threshold(50_000)
    code = main()
    gc.freeze()
    sys.exit(code)


def main(argv: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if argv is None else argv)
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(errors="backslashreplace")
    try:
        return _run(words)
    except BrokenPipeError:  # the reader, such as `head`, has had enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except KeyboardInterrupt:
        return 130
    except (CrosshookError, OSError) as error:
        said = f"{error.filename}: {error.strerror}" if isinstance(error, OSError) and error.filename else error
        print(f"crosshook: {said}", file=sys.stderr)
        return 2


def _run(words: list[str]) -> int:
    chosen = words[:1] if words and not words[0].startswith("-") else []
    if chosen and chosen[0] not in COMMANDS:
        raise unknown("command", chosen[0], COMMANDS)
    parser = build_parser(chosen)
    args = parser.parse_args(words)
    if not chosen:
        parser.print_help()
        return 0
    code: int = args._run(args)
    sys.stdout.flush()
    return code
