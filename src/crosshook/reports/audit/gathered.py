"""Streams logs that were gathered from many machines: oldest first, and each record once.

A shipper may send a line twice, or late. So the place of each line goes into an index on disk, which is read back by
time. Copies of a record then come together, and memory does not grow with the logs.
"""

import codecs
import gzip
import io
import json
import os
import re
import sqlite3
import tempfile
import zlib
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, closing
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from typing import Any, NamedTuple

from crosshook.reports.audit.gaps import Gaps, listed
from crosshook.reports.audit.reading import SAME_CALL, LaterVersion, Record, is_same_call, merged, record_in
from crosshook.runtime.errors import CrosshookError

_A_LOG = re.compile(r"\.(jsonl|ndjson|log)(\.\d+)?(\.gz)?$", re.I)
_LIKE_A_LOG = re.compile(r"^audit-|\.(jsonl|ndjson|log)(\b|_)|\.(gz|tgz|zst|xz|bz2|lz4|br|zip|tar|7z)$", re.I)
_OUR_START = re.compile(rb'\{"v": ?1, ?"time": ?"([^"]*)"')
_STATE_FOLDER = re.compile(r"(.*)-[0-9a-f]{12}")
_BATCH = 10_000
_NEAR = 2000  # how many records of all machines may lie between two that are of one call
_WHAT_DIFFERS = (*SAME_CALL, "scope", "cwd", "hooks", "outcome", "reason", "grant")


class _File(NamedTuple):
    named: Path
    plain: Path  # a copy of it in UTF-8, if it is anything else
    fallbacks: dict[str, str]  # `from`, which is the log that it is part of, and `repo` for a release that named none


class Gathered:
    """`gaps` has what could not be read, and `duplicates` counts the copies that were left out."""

    def __init__(self, paths: Sequence[str | Path]) -> None:
        self.gaps, self.duplicates = Gaps(), 0
        self._found = [pair for path in paths for pair in _logs_at(Path(path).expanduser(), self.gaps)]

    def records(self) -> Iterator[Record]:
        """One for each call."""
        return _one_for_each_call(self._distinct(self._by_time()))

    def _by_time(self) -> Iterator[Record]:
        with tempfile.TemporaryDirectory(prefix="crosshook-") as scratch, closing(sqlite3.connect("")) as index:
            try:
                files = [
                    _File(path, _as_plain_text(path, Path(scratch, str(number)), self.gaps), fallbacks)
                    for number, (path, fallbacks) in enumerate(self._found)
                ]
                index.execute("CREATE TABLE lines (time, file, offset, size)")
                for number, file in enumerate(files):
                    index.executemany("INSERT INTO lines VALUES (?, ?, ?, ?)", self._places(number, file))
                yield from self._read(files, index.execute("SELECT file, offset, size FROM lines ORDER BY time, rowid"))
            except OSError as error:
                raise CrosshookError(f"{error.filename or 'the gathered logs'}: {error.strerror or error}") from None
            except sqlite3.Error as error:
                raise CrosshookError(f"the logs cannot be sorted in the temp folder: {error}") from None

    def _places(self, number: int, file: _File) -> Iterator[tuple[bytes, int, int, int]]:
        offset = 0
        with file.plain.open("rb") as lines:
            for line in lines:
                if ours := _OUR_START.match(line):  # parsing every line twice would take half as long again
                    yield ours[1], number, offset, len(line)
                elif record := self._record(line, file):
                    yield record.get("time", "").encode(), number, offset, len(line)
                offset += len(line)

    def _read(self, files: list[_File], places: sqlite3.Cursor) -> Iterator[Record]:
        """A batch at a time and file by file, as there may be more files than can be open."""
        while batch := places.fetchmany(_BATCH):
            lines = {}
            for number, own in groupby(sorted(batch), itemgetter(0)):
                with files[number].plain.open("rb") as file:
                    for place in own:
                        file.seek(place[1])
                        lines[place] = file.read(place[2])
            for place in batch:
                if record := self._record(lines[place], files[place[0]]):
                    yield files[place[0]].fallbacks | record

    def _record(self, data: bytes, file: _File) -> Record | None:
        line = data.removeprefix(codecs.BOM_UTF8).decode("utf-8", "replace").strip()
        try:
            record = record_in(line, file.named)
        except LaterVersion:  # one laptop that is ahead must not hide all the others
            self.gaps.later[file.named] += 1
            return None
        if line and record is None:
            self.gaps.torn[file.named] += 1
        return record

    def _distinct(self, records: Iterable[Record]) -> Iterator[Record]:
        """By what a record says, since a shipper may spell it anew and add fields of its own."""
        first: Record = {"time": None}
        seen: set[str] = set()
        for record in records:
            if record.get("time") != first.get("time"):
                first, seen = record, set()
                yield record
                continue
            seen = seen or {_identity(first)}
            if (identity := _identity(record)) in seen:
                self.duplicates += 1
            else:
                seen.add(identity)
                yield record


def _identity(record: Record) -> str:
    return json.dumps([record.get(key) for key in _WHAT_DIFFERS], sort_keys=True)


def _one_for_each_call(records: Iterable[Record]) -> Iterator[Record]:
    """As `Log.records` does it, but the records of other machines lie in between."""
    waiting: deque[tuple[tuple[Any, ...], list[Record]]] = deque()
    latest: dict[tuple[Any, ...], list[Record]] = {}
    for record in records:
        key = (*map(record.get, ("session", "event", "call", "tool", "command")), *(record.get("paths") or ()))
        slot = latest.get(key)
        if slot and is_same_call(slot[0], record):
            slot[0] = merged(slot[0], record)
            continue
        latest[key] = [record]
        waiting.append((key, latest[key]))
        if len(waiting) > _NEAR:
            key, slot = waiting.popleft()
            if latest.get(key) is slot:
                del latest[key]
            yield slot[0]
    yield from (slot[0] for _, slot in waiting)


def _logs_at(given: Path, gaps: Gaps) -> list[tuple[Path, dict[str, str]]]:
    def note(error: OSError) -> None:
        if Path(error.filename) == given:
            raise CrosshookError(f"{given}: {error.strerror}")
        gaps.damaged[Path(error.filename)] = str(error.strerror)

    if not given.exists():
        raise CrosshookError(f"there is no file or folder {given}")
    if not given.is_dir():
        return [(given, _fallbacks(given, given))]
    walked = os.walk(given, onerror=note, followlinks=True)
    alike = sorted(Path(folder, name) for folder, _, names in walked for name in names if _LIKE_A_LOG.search(name))
    paths = [path for path in alike if _A_LOG.search(path.name)]
    if not paths:
        endings = "no file in it ends in .jsonl, .ndjson or .log, or that and .gz"
        raise CrosshookError(f"{given} holds no log: {endings}" + f". Unpack or rename {listed(alike)}" * bool(alike))
    gaps.passed_over += [path for path in alike if not _A_LOG.search(path.name)]
    return [(path, _fallbacks(path, path.relative_to(given))) for path in paths]


def _fallbacks(path: Path, shown: Path) -> dict[str, str]:
    """A shipper that copies files keeps each repo's state folder."""
    state = _STATE_FOLDER.fullmatch(path.parent.parent.name) if path.parent.name == "log" else None
    return {"from": shown.parent.parent.as_posix(), "repo": state[1]} if state else {"from": shown.as_posix()}


def _as_plain_text(path: Path, copy: Path, gaps: Gaps) -> Path:
    """One that can be read at any offset, with all that comes before any damage."""
    with ExitStack() as stack:
        try:
            source = stack.enter_context(path.open("rb"))
            start = source.peek(2)[:2]
        except OSError as error:
            gaps.damaged[path] = error.strerror or str(error)
            copy.touch()
            return copy
        # PowerShell saves a command's output as UTF-16.
        is_packed, is_wide = start == b"\x1f\x8b", start in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
        if path.is_file() and not (is_packed or is_wide):
            return path
        chunks = _chunks(stack.enter_context(gzip.open(source)) if is_packed else source, path, gaps)
        with copy.open("w", encoding="utf-8", newline="") as plain:
            plain.writelines(codecs.iterdecode(chunks, "utf-16" if is_wide else "utf-8", "replace"))
    return copy


def _chunks(source: io.BufferedIOBase, path: Path, gaps: Gaps) -> Iterator[bytes]:
    """`read` would drop all that it had gathered when it came to the damage."""
    try:
        yield from iter(source.read1, b"")
    except EOFError:
        gaps.damaged[path] = "cut short, or still being written"
    except (zlib.error, OSError) as error:
        gaps.damaged[path] = str(error)
