from __future__ import annotations

import argparse

from crosshook.cli.main import COMMANDS, build_parser


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("shell", choices=("bash", "zsh", "tcsh", "fish"), help="the shell that the script is for")


def run(args: argparse.Namespace) -> int:
    import shtab

    print(shtab.complete(build_parser(list(COMMANDS)), args.shell))
    return 0
