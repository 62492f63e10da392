"""Printing. A terminal gets wrapped tables and colour; a pipe gets whole lines and none."""

from __future__ import annotations

import json
import os
import re
import sys
from collections.abc import Iterable, Sequence
from typing import Any

_CONTROL = r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]"
_COLOURS = {
    "green": "enforced allow vouch ok pass passed",
    "yellow": "enforceable best-effort escalate transform warn note inconclusive",
    "red": "deny fail failed problem broken",
    "dim": "none unadapted -",
}
_STYLES = {word: style for style, words in _COLOURS.items() for word in words.split()}
_DIFF_CODES = {"+++": "1", "---": "1", "@@": "36", "+": "32", "-": "31"}


def shown(text: object) -> str:
    """Text with terminal escapes made visible, so that they are not obeyed."""
    plain = str(text)
    return plain if plain.isprintable() else re.sub(_CONTROL, lambda found: ascii(found[0])[1:-1], plain)


def uses_colour() -> bool:
    if os.environ.get("NO_COLOR"):
        return False
    return bool(os.environ.get("FORCE_COLOR")) or (sys.stdout.isatty() and os.environ.get("TERM") != "dumb")


def coloured(word: str) -> str:
    """A grade or an outcome, in its colour."""
    code = {"green": "32", "yellow": "33", "red": "31", "dim": "2"}.get(_STYLES.get(word.strip(), ""))
    return f"\x1b[{code}m{word}\x1b[0m" if code and uses_colour() else word


def print_json(value: Any) -> None:
    import dataclasses

    def plain(item: Any) -> Any:
        return dataclasses.asdict(item) if dataclasses.is_dataclass(item) and not isinstance(item, type) else str(item)

    print(json.dumps(value, indent=2, default=plain))


def print_lines(lines: Iterable[str]) -> None:
    for line in lines:
        print(shown(line))


def print_table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """A cell that begins with a grade or an outcome is coloured by it."""
    cells = [["" if cell is None else shown(cell) for cell in row] for row in rows]
    if not sys.stdout.isatty():
        flat = [list(headings), *([" ".join(cell.splitlines()) for cell in row] for row in cells)]
        widths = [max(map(len, column)) for column in zip(*flat, strict=True)]
        for row in flat:
            print("  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip())
        return
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(box=None, pad_edge=False)
    for index, heading in enumerate(headings):
        table.add_column(heading, overflow="fold", no_wrap=index == 0)
    for row in cells:
        table.add_row(*(Text(cell, _STYLES.get(re.split(r"[ ,;]", cell)[0], "")) for cell in row))
    Console(color_system="auto" if uses_colour() else None).print(table)


def print_diff(diff: str) -> None:
    colour = uses_colour()
    for line in diff.removesuffix("\n").split("\n") if diff else ():
        code = next((code for start, code in _DIFF_CODES.items() if line.startswith(start)), None)
        text = shown(line.removesuffix("\r"))
        print(f"\x1b[{code}m{text}\x1b[0m" if colour and code else text)
