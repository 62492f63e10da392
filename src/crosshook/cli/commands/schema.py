from __future__ import annotations

import argparse

from crosshook.cli.options import add_common
from crosshook.cli.output import print_json
from crosshook.config.checking import schema


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_common(parser)


def run(args: argparse.Namespace) -> int:
    print_json(schema())
    return 0
