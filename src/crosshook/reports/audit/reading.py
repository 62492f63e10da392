"""Streams one repo's records, oldest first, with those that several scopes wrote for one call made one."""

from __future__ import annotations

import copy
import json
import time
from collections import deque
from collections.abc import Callable, Iterator
from datetime import datetime
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from crosshook.runtime.decision import OUTCOMES, joined
from crosshook.runtime.errors import CrosshookError
from crosshook.runtime.store import logfiles
from crosshook.runtime.store.folders import state_home

POLL_SECONDS = 0.2
_NEAR = 32  # how many records may lie between two that are of one call
Record = dict[str, Any]
SAME_CALL = ("host", "user", "agent", "session", "event", "call", "tool", "command", "paths", "url")
_TEXTS = "time agent session event tool command outcome reason would kind call url cwd transcript grant from"
_TYPES: dict[str, type] = {
    **dict.fromkeys(f"{_TEXTS} user host repo branch release agent_version".split(), str),
    **dict.fromkeys(("paths", "changed_paths", "degraded", "hooks"), list),
    "packs": dict,
    "exit_code": int,
    "changed": int,
}
_decode = json.JSONDecoder().raw_decode


class LaterVersion(CrosshookError):
    """A record that only a later release can read."""


class Position(NamedTuple):
    """Just past a record: the file's number, and a byte offset in it."""

    file: int = 0
    offset: int = 0


class Log:
    """`position` is past the last record given, and `torn` counts the lines that were skipped."""

    def __init__(self, root: Path, start: Position | None = None) -> None:
        self.folder = Path(logfiles.log_folder(str(root)))
        self._earlier = Path(logfiles.checkouts_own_log(str(root)))
        self._file, self._offset = start or Position()
        self.torn = 0
        self.line = ""  # the last record given, as it is stored

    @classmethod
    def of_every_repo(cls) -> list[Log]:
        found = []
        for folder in sorted(Path(state_home()).glob("*/log")):
            found.append(cls(Path()))
            found[-1].folder = found[-1]._earlier = folder
        return found

    @property
    def repo_name(self) -> str:
        """Its folder's, for the records of a release that named no repo."""
        return self.folder.parent.name.rpartition("-")[0]

    @property
    def position(self) -> Position:
        return Position(self._file, self._offset)

    def starting_at(self, start: Position) -> Log:
        other = copy.copy(self)
        other._file, other._offset = start
        return other

    def exists(self) -> bool:
        return any(logfiles.file_numbers(str(folder)) for folder in (self.folder, self._earlier))

    def records(self, *, growing: bool = False) -> Iterator[Record]:
        """One for each call, from `position` on. With `growing`, an unfinished last line is left for later."""
        reader = copy.copy(self)
        waiting: deque[tuple[Record, str, int, int]] = deque()  # with its line, and the position past it
        since_a_scope = _NEAR
        for record in reader._stored(growing):
            since_a_scope = 0 if "scope" in record else since_a_scope + 1
            if since_a_scope >= _NEAR or not _merge_into(waiting, record):
                waiting.append((record, reader.line, reader._file, reader._offset))
            if len(waiting) > _NEAR:
                record, self.line, self._file, self._offset = waiting.popleft()
                yield record
        for record, self.line, self._file, self._offset in waiting:
            yield record
        self._file, self._offset, self.torn, self._earlier = reader._file, reader._offset, reader.torn, reader._earlier

    def _stored(self, growing: bool) -> Iterator[Record]:
        if self.position == Position() and self._earlier != self.folder:
            earlier = copy.copy(self)
            earlier.folder, self._earlier = self._earlier, self.folder
            for record in earlier._stored(False):
                self.line, self.torn = earlier.line, earlier.torn
                yield record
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
            time.sleep(POLL_SECONDS)

    def _read(self, growing: bool) -> Iterator[Record]:
        path = self.folder / logfiles.file_name(self._file)
        with path.open("rb") as file:
            file.seek(self._offset)
            for data in file:
                if growing and not data.endswith(b"\n"):
                    return
                self._offset += len(data)
                self.line = data.decode("utf-8-sig", "replace").strip()
                if (record := record_in(self.line, path)) is None:
                    self.torn += bool(self.line)
                else:
                    yield record


def record_in(line: str, path: Path) -> Record | None:
    """None for a line that is torn, or no record."""
    try:
        record, end = _decode(line)
        version = record["v"]
        if end < len(line) or (version == logfiles.VERSION and not _is_well_formed(record)):
            return None
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return None
    if type(version) in (int, float) and version > logfiles.VERSION:
        raise LaterVersion(f"{path} holds records of version {version!r}; upgrade crosshook to read them")
    found: Record = record
    return found if version == logfiles.VERSION else None


def _merge_into(waiting: deque[tuple[Record, str, int, int]], record: Record) -> bool:
    for index in reversed(range(len(waiting))):
        earlier, _, file, offset = waiting[index]
        if is_same_call(earlier, record):
            both = merged(earlier, record)
            waiting[index] = (both, json.dumps(both), file, offset)
            return True
    return False


def _is_well_formed(record: Record) -> bool:
    """A gathered log has been through other people's programs, and one odd line must not stop a report."""
    if not _has_its_types(tuple(record), tuple(map(type, record.values()))):
        return False
    for hook in record.get("hooks") or ():
        if type(hook["name"]) is not str or not 0 <= (hook.get("ms") or 0) < 1e12:
            return False
    for key in ("paths", "changed_paths", "degraded"):
        "".join(record.get(key) or ())  # raises at one that is no text
    for pack in (record.get("packs") or {}).values():
        "".join(pack.values())
    return "time" not in record or (record["time"].endswith("Z") and datetime.fromisoformat(record["time"]).year > 1969)


@lru_cache(maxsize=1024)
def _has_its_types(keys: tuple[str, ...], types: tuple[type, ...]) -> bool:
    return all(kind in (_TYPES.get(key, kind), type(None)) for key, kind in zip(keys, types, strict=True))


def is_same_call(first: Record, second: Record) -> bool:
    """Each scope writes once for a call, so a second record of one scope is a second call."""
    if not _scopes(first).isdisjoint(_scopes(second)):
        return False
    # The scopes may be of different releases, of which an early one names no machine.
    return all(
        first.get(key) == second.get(key) for key in SAME_CALL[0 if "host" in first and "host" in second else 2 :]
    )


def merged(first: Record, second: Record) -> Record:
    """With the strictest outcome, as the agent takes it."""
    strictest = min((first, second), key=lambda record: _rank(record.get("outcome")))
    alike = [record for record in (first, second) if record.get("outcome") == strictest.get("outcome")]
    would = min((record.get("would") for record in (first, second)), key=_rank)
    record = {
        **second,
        **first,
        "scope": " ".join(sorted(_scopes(first) | _scopes(second))),
        "hooks": [*(first.get("hooks") or ()), *(second.get("hooks") or ())],
        **({"packs": {**(second.get("packs") or {}), **(first.get("packs") or {})}} if "packs" in second else {}),
        "outcome": strictest.get("outcome"),
        "reason": joined(each.get("reason") for each in alike),
        "degraded": [note for each in alike for note in each.get("degraded") or ()],
        "would": would if _rank(would) < _rank(strictest.get("outcome")) else None,
    }
    return {key: value for key, value in record.items() if value or key not in ("degraded", "would")}


def _scopes(record: Record) -> set[str]:
    return set(str(record.get("scope", "project")).split())


def _rank(outcome: Any) -> int:
    return OUTCOMES.index(outcome) if outcome in OUTCOMES else len(OUTCOMES)
