"""`completion` and `schema`."""

import argparse

from crosshook.cli.main import COMMANDS, build_parser
from crosshook.cli.options import add_common
from crosshook.cli.output import print_json
from crosshook.config.checking import schema


def add_completion_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("shell", choices=("bash", "zsh", "tcsh", "fish"), help="the shell that the script is for")


def run_completion(args: argparse.Namespace) -> int:
    import shtab

    print(shtab.complete(build_parser(list(COMMANDS)), args.shell))
    return 0


def add_schema_arguments(parser: argparse.ArgumentParser) -> None:
    add_common(parser)


def run_schema(args: argparse.Namespace) -> int:
    print_json(schema())
    return 0
