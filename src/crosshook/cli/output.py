"""Printing. Text is wrapped to the terminal, or to 100 columns in a pipe. Only a terminal gets colour."""

from __future__ import annotations

import json
import os
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

_PIPE_COLUMNS = 100
_NARROWEST_CELL = 30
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


def columns() -> int:
    given = os.environ.get("COLUMNS", "")
    if given.isdecimal() and int(given):
        return int(given)
    return (os.get_terminal_size(1).columns if sys.stdout.isatty() and os.isatty(1) else 0) or _PIPE_COLUMNS


def _wrapped(text: str, width: int, indent: str = "") -> list[str]:
    """A word is never broken, so that a path or an id can be copied."""
    if len(text) <= width:
        return [text]
    import textwrap

    return textwrap.wrap(text, width, subsequent_indent=indent, break_long_words=False, break_on_hyphens=False) or [""]


def print_lines(lines: Iterable[str]) -> None:
    """For prose."""
    for text in lines:
        print(*wrapped(text), sep="\n")


def wrapped(text: str) -> list[str]:
    width = columns()
    indented = ((line, " " * (len(line) - len(line.lstrip(" ")) + 2)) for line in shown(text).split("\n"))
    return [part for line, indent in indented for part in _wrapped(line, width, indent)]


def print_to_stderr(text: str) -> None:
    """A line is broken between sentences where that will do, so that a command in one stays whole."""
    width = columns()
    for line in shown(text).split("\n"):
        packed: list[str] = []
        for sentence in re.split(r"(?<=[.?]) (?=[A-Z])", line):
            if packed and len(packed[-1]) + 1 + len(sentence) <= width:
                packed[-1] += f" {sentence}"
            else:
                packed += _wrapped(f"{'  ' * bool(packed)}{sentence}", width, "  ")
        print(*packed, sep="\n", file=sys.stderr)


def print_command(command: str, indent: str = "") -> None:
    """A shell command, continued with backslashes so that it can still be pasted."""
    lines, room = [indent], columns() - len(" \\")
    for word in re.findall(r"""(?:[^\s'"]|'[^']*'|"[^"]*")+""", shown(command)):
        if lines[-1].strip() and len(lines[-1]) + 1 + len(word) > room:
            lines.append(f"{indent}  ")
        lines[-1] += f" {word}" if lines[-1].strip() else word
    print(*lines, sep=" \\\n")


def print_verbatim(lines: Iterable[str]) -> None:
    """For commands and the contents of files, which a line break would change."""
    for line in lines:
        print(shown(line))


def print_table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """A cell that begins with a grade or an outcome is coloured by it."""
    cells = [["" if cell is None else shown(cell) for cell in row] for row in rows]
    if not sys.stdout.isatty():
        print(*(line for row in table_lines(headings, cells) for line in row), sep="\n")
        return
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(box=None, pad_edge=False)
    for index, heading in enumerate(headings):
        table.add_column(heading, overflow="fold", no_wrap=index == 0 and all(" " not in row[0] for row in cells))
    for row in cells:
        table.add_row(*(Text(cell, _STYLES.get(re.split(r"[ ,;]", cell)[0], "")) for cell in row))
    Console(color_system="auto" if uses_colour() else None).print(table)


def table_lines(headings: Sequence[str], cells: Iterable[Sequence[str]]) -> list[list[str]]:
    """The lines of the headings, and then those of each row, with no colour."""
    from itertools import zip_longest

    rows = [list(headings), *([" ".join(shown(cell).splitlines()) for cell in row] for row in cells)]
    widths = _fitted(list(zip(*rows, strict=True)))
    if widths is None:  # The last column goes on a line of its own, under its row.
        widths = _fitted(list(zip(*rows, strict=True))[:-1], force=True) or []
    table = []
    for index, row in enumerate(rows):
        parts = zip_longest(*map(_wrapped, row, widths), fillvalue="")
        table.append(["  ".join(map(str.ljust, each, widths)).rstrip() for each in parts])
        if len(widths) < len(row) and index and row[-1] not in ("", "-"):
            table[-1] += wrapped(f"    {headings[-1]}: {row[-1]}")
    return table


def _fitted(table: Sequence[Sequence[str]], *, force: bool = False) -> list[int] | None:
    """The width of each column, the widest giving way first. None if the cells would be too narrow to read."""
    widths = [max(map(len, column)) for column in table]
    room = columns() - 2 * (len(table) - 1)
    if sum(widths) <= room:
        return widths
    longest_words = [max((len(word) for cell in column for word in cell.split()), default=1) for column in table]
    least = [
        min(width, max(word, 1 if force else _NARROWEST_CELL), room)
        for width, word in zip(widths, longest_words, strict=True)
    ]
    if sum(least) > room and not force:
        return None
    widths = [min(width, room) for width in widths]
    while sum(widths) > room and (spare := [at for at, width in enumerate(widths) if width > least[at]]):
        widths[max(spare, key=widths.__getitem__)] -= 1
    return widths


def print_diff(diff: str) -> None:
    colour = uses_colour()
    for line in diff.removesuffix("\n").split("\n") if diff else ():
        code = next((code for start, code in _DIFF_CODES.items() if line.startswith(start)), None)
        text = shown(line.removesuffix("\r"))
        print(f"\x1b[{code}m{text}\x1b[0m" if colour and code else text)


@contextmanager
def progress_bar(title: str, total: int | None = None) -> Iterator[Callable[[str, int], None]]:
    """Gives a function to call with what is being done, and how many steps were just finished."""
    if not sys.stderr.isatty():
        print(f"{title} ...", file=sys.stderr, flush=True)
        yield lambda doing, steps: None
        return
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TimeElapsedColumn

    columns = (title, BarColumn(24), TaskProgressColumn(), TimeElapsedColumn(), "{task.description}")
    with Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task("", total=total)
        yield lambda doing, steps: bar.update(task, description=doing, advance=steps)
