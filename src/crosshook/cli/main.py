"""The `crosshook` command. Only the chosen command's module is imported, which keeps it quick."""

import argparse
import gc
import importlib
import os
import sys
from collections.abc import Sequence
from typing import Any, NoReturn

from crosshook import __version__
from crosshook.cli.catalog import LISTINGS, overview
from crosshook.cli.output import print_to_stderr
from crosshook.runtime.errors import CrosshookError, unknown

# A command that has no module of its own name.
_MODULES = {
    "init": "adopting", "import": "adopting", "eject": "adopting", "install": "installing", "uninstall": "installing",
    "add": "packs", "update": "packs", "remove": "packs", "why": "stops", "allow": "stops", "try": "try_",
    "completion": "setup", "schema": "setup", "report": "exports", "export": "exports", "status": "health",
    "doctor": "health", "changes": "undoing", "undo": "undoing", "matrix": "agents",
}  # fmt: skip
COMMANDS = {name: each.summary for name, each in LISTINGS.items()}


class _Formatter(argparse.RawDescriptionHelpFormatter):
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
    about = "Write a policy once, and have it hold in every coding agent."
    parser = _Parser(prog="crosshook", description=about, epilog=None if wanted else overview())
    parser.add_argument("--version", action="version", version=f"crosshook {__version__}")
    commands = parser.add_subparsers(metavar="COMMAND", prog="crosshook", help="one of those below")
    for name in wanted:
        each = LISTINGS[name]
        command = commands.add_parser(
            name, help=each.summary, description=each.sentence, epilog=f"example:\n  {each.example}"
        )
        module = importlib.import_module(f"crosshook.cli.commands.{_MODULES.get(name, name)}")
        getattr(module, f"add_{name}_arguments")(command)
        command.set_defaults(_run=getattr(module, f"run_{name}"))
    return parser


def script() -> NoReturn:
    """The installed command. Garbage collection would take a fifth of a short run, most of it at exit."""
    gc.set_threshold(50_000)
    code = main()
    gc.freeze()
    sys.exit(code)


def main(argv: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if argv is None else argv)
    for name in ("stdin", "stdout", "stderr"):
        if getattr(sys, name) is None:  # closed by whoever started us
            setattr(sys, name, open(os.devnull, "r+", encoding="utf-8"))  # noqa: SIM115
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(encoding="utf-8" if os.name == "nt" else None, errors="backslashreplace")
    try:
        return _run(words)
    except BrokenPipeError:  # the reader, such as `head`, has had enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except KeyboardInterrupt:
        return 130
    except (CrosshookError, OSError) as error:
        said = f"{error.filename}: {error.strerror}" if isinstance(error, OSError) and error.filename else error
        print_to_stderr(f"crosshook: {said}")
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
