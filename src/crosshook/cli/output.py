"""Printing. Text is wrapped to the terminal, or to 100 columns in a pipe. Only a terminal gets colour."""

from __future__ import annotations

import json
import os
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from rich.console import Console

_PIPE_COLUMNS = 100
_CONTROL = r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]"
_COLOURS = {
    "green": "enforced allow approve ok pass passed",
    "yellow": "enforceable best-effort ask rewrite warn note inconclusive",
    "red": "deny fail failed problem broken",
    "dim": "none unadapted -",
}
_STYLES = {word: style for style, words in _COLOURS.items() for word in words.split()}
_DIFF_STYLES = {"+++": "bold", "---": "bold", "@@": "cyan", "+": "green", "-": "red"}


def shown(text: object) -> str:
    """Text with terminal escapes made visible, so that they are not obeyed."""
    plain = str(text)
    return plain if plain.isprintable() else re.sub(_CONTROL, lambda found: ascii(found[0])[1:-1], plain)


def is_typed_at() -> bool:
    """Whether standard input is a terminal. Windows says that of NUL too, which is what an agent gives a command."""
    if sys.platform == "win32" and sys.stdin.isatty():
        import ctypes
        import msvcrt

        handle = ctypes.c_void_p(msvcrt.get_osfhandle(0))
        return bool(ctypes.windll.kernel32.GetConsoleMode(handle, ctypes.byref(ctypes.c_ulong())))
    return sys.stdin.isatty()


def _console() -> Console:
    """Made anew each time, as the stream and its width may change. `rich` loads only for what needs it."""
    from rich.console import Console

    return Console(width=columns(), highlight=False, color_system=None if os.environ.get("NO_COLOR") else "auto")


def coloured(text: str, style: str | None = None) -> str:
    """By default a grade or an outcome, in its colour."""
    console = _console()
    with console.capture() as captured:
        console.print(text, style=style or _STYLES.get(text.strip()), markup=False, emoji=False, soft_wrap=True, end="")
    return captured.get()


def print_json(value: Any) -> None:
    import dataclasses

    def plain(item: Any) -> Any:
        return dataclasses.asdict(item) if dataclasses.is_dataclass(item) and not isinstance(item, type) else str(item)

    print(json.dumps(value, indent=2, default=plain))


def columns() -> int:
    from shutil import get_terminal_size

    return get_terminal_size((_PIPE_COLUMNS, 0)).columns or _PIPE_COLUMNS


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
    """A shell command, continued with backslashes so that it can still be pasted. Windows' shells have no such way."""
    lines, room = [indent], sys.maxsize if os.name == "nt" else columns() - len(" \\")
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
    print(*(line for row in table_lines(headings, rows) for line in row), sep="\n")


def table_lines(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> list[list[str]]:
    """The lines of the headings, and then those of each row. A cell is coloured by a grade or outcome at its start."""
    from rich.box import Box
    from rich.table import Table
    from rich.text import Text

    cells = [["" if cell is None else " ".join(shown(cell).splitlines()) for cell in row] for row in rows]
    ruled = Box("    \n    \n \0\0 \n    \n \0\0 \n    \n    \n    \n")  # a line of NULs marks where a row ends
    table = Table(box=ruled, show_edge=False, show_lines=True, header_style="", pad_edge=False, padding=(0, 1, 0, 0))
    room = columns() * 3 // 5  # for columns of names, which are kept whole so that they can be copied
    for column in zip(headings, *cells, strict=True):
        is_whole = all(" " not in cell for cell in column[1:]) and max(map(len, column)) < room
        room -= max(map(len, column)) + 2 if is_whole else 0
        table.add_column(column[0], no_wrap=is_whole, overflow="fold")
    for row in cells:
        table.add_row(*(Text(cell, _STYLES.get(re.split(r"[ ,;]", cell)[0], "")) for cell in row))
    console = _console()
    with console.capture() as captured:
        console.print(table)
    return [[line.rstrip() for line in row.splitlines()] for row in re.split(r".*\0.*\n", captured.get())]


def print_diff(diff: str) -> None:
    console = _console()
    for line in diff.removesuffix("\n").split("\n") if diff else ():
        style = next((style for start, style in _DIFF_STYLES.items() if line.startswith(start)), None)
        text = shown(line.removesuffix("\r"))
        print(coloured(text, style) if style and console.color_system else text)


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
