"""Streams one repo's records, oldest first."""

from __future__ import annotations

import json
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from crosshook.errors import CrosshookError
from crosshook.runtime import logfiles

Record = dict[str, Any]
_POLL_SECONDS = 0.2


class Position(NamedTuple):
    """Just past a record: the file's number, and a byte offset in it."""

    file: int = 0
    offset: int = 0


class Log:
    """`position` is past the last record given, and `torn` counts the lines that were skipped."""

    def __init__(self, root: Path, start: Position | None = None) -> None:
        self.folder = Path(logfiles.log_folder(str(root)))
        self._file, self._offset = start or Position()
        self.torn = 0
        self.line = ""  # the last record given, as it is stored

    @property
    def position(self) -> Position:
        return Position(self._file, self._offset)

    def exists(self) -> bool:
        return bool(logfiles.file_numbers(str(self.folder)))

    def records(self, *, growing: bool = False) -> Iterator[Record]:
        """From `position` on. With `growing`, an unfinished last line is left for later, not counted as torn."""
        numbers = [number for number in logfiles.file_numbers(str(self.folder)) if number >= self._file]
        for number in numbers:
            if number != self._file:
                self._file, self._offset = number, 0
            try:
                yield from self._read(growing and number == numbers[-1])
            except FileNotFoundError:
                continue  # retention took it since the listing

    def follow(self, idle: Callable[[], None]) -> Iterator[Record]:
        """Never ends. `idle` is called before each wait."""
        while True:
            yield from self.records(growing=True)
            idle()
            time.sleep(_POLL_SECONDS)

    def _read(self, growing: bool) -> Iterator[Record]:
        path, decode = self.folder / logfiles.file_name(self._file), json.JSONDecoder().raw_decode
        with path.open("rb") as file:
            file.seek(self._offset)
            for data in file:
                if growing and not data.endswith(b"\n"):
                    return
                self._offset += len(data)
                self.line = data.decode("utf-8", "replace").lstrip("\ufeff").strip()
                try:
                    record, end = decode(self.line)
                    version = record["v"]
                    if end < len(self.line) or (version == logfiles.VERSION and not _is_well_formed(record)):
                        raise ValueError
                except (ValueError, LookupError, TypeError, RecursionError):
                    self.torn += bool(self.line)
                    continue
                if version != logfiles.VERSION:
                    raise CrosshookError(f"{path} holds records of version {version!r}; upgrade crosshook to read them")
                yield record


def _is_well_formed(record: Record) -> bool:
    for hook in record.get("hooks") or ():
        if "name" not in hook:
            return False
    return type(record.get("time", "")) is str and type(record.get("paths") or []) is list
