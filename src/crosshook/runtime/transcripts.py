"""The agents' own records of their sessions, and the tokens in them.

An agent that keeps any has a transcripts.py in its folder: `transcripts(query)` finds them, `read(query)` gives tokens,
and `calls(transcript)` the tool calls in the order they were made.
"""

from __future__ import annotations

import importlib
import json
import os
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple

from crosshook.runtime.codec.payload import lookup
from crosshook.runtime.store.repos import is_inside

FAST = ":fast"  # After a model's name: the same model, at a dearer rate that the price lists lack.

_TAIL_BYTES = 4 << 20
_counting: list[set[object]] = []


class Usage(NamedTuple):
    """One request, or all that an agent lumps together. The cache counts are parts of `input`, never added to it."""

    session: str
    time: float
    model: str | None
    input: int
    output: int  # reasoning included
    cache_read: int = 0
    cache_write: int = 0
    cache_write_1h: int = 0  # the part of `cache_write` at the dearer rate
    lumped: bool = False


class Transcript(NamedTuple):
    """A file, or a database in which `key` names the session's rows. A subagent's has its parent's `session`."""

    path: Path
    session: str
    cwd: str | None
    key: str | None = None


class Query(NamedTuple):
    """The sessions that ran in `root`, or only one. `transcripts` are known to belong, wherever they lie."""

    root: str
    session: str | None = None
    transcripts: Collection[str] = ()
    worktrees: Collection[str] = ()  # `root` as the repo's other checkouts have it

    def wants(self, session: object, cwd: object) -> bool:
        if self.session is not None:
            return session == self.session
        if not (isinstance(cwd, str) and _is_path(cwd) and os.path.isabs(cwd)):
            return False
        return any(is_inside(cwd, root) for root in self.roots)

    @property
    def roots(self) -> list[str]:
        return [self.root, *self.worktrees]

    def files(self, folder: Path, pattern: str) -> list[Path]:
        named = [Path(path) for path in self.transcripts if _is_path(path)]
        found = [] if self.session and named else sorted(folder.glob(pattern))
        return list({os.path.realpath(path): path for path in (*found, *named)}.values())

    def takes(self, path: Path, session: object, cwd: object) -> bool:
        return str(path) in self.transcripts or self.wants(session, cwd)


def _is_path(text: str) -> bool:
    """A payload or a transcript may hold text that no file can be named."""
    try:
        return b"\0" not in os.fsencode(text)
    except (TypeError, UnicodeError):
        return False


def reader_of(agent: str, name: str) -> Any:
    """That name of the agent's transcripts.py, or None."""
    try:
        return getattr(importlib.import_module(f"crosshook.adapters.{agent}.transcripts"), name, None)
    except ModuleNotFoundError:
        return None


def records_usage(agent: str) -> bool:
    return reader_of(agent, "read") is not None


def lags_a_turn(agent: str) -> bool:
    """Whether the agent's record leaves out the turn that is under way."""
    return bool(reader_of(agent, "SAVED_WHEN_A_TURN_ENDS"))


def usage_of(agent: str, query: Query) -> Iterator[Usage]:
    if read := reader_of(agent, "read"):
        yield from (usage for usage in read(query) if usage.input or usage.output)


def home(variable: str, below: str, usual: str) -> Path:
    """An agent's folder: `below` the one that `variable` names, if it is set."""
    moved = os.environ.get(variable)
    return Path(moved, below) if moved else Path(usual).expanduser()


def lines(path: Path, *holding: bytes) -> Iterator[dict[str, Any]]:
    """The objects of a JSONL file whose text holds one of these. A torn line, still being written, is empty."""
    for number, line in enumerate(_raw_lines(path)):
        if any(word in line for word in holding):
            yield _object(line, (path, number))
        elif _counting and line.strip():
            _object(line, (path, number))  # it may have been torn before the word


def first_line(path: Path, holding: bytes) -> dict[str, Any]:
    """The first that can be read. The file may be another repo's, so none is counted."""
    return next(filter(None, (_object(line) for line in _raw_lines(path) if holding in line)), {})


def last_lines(path: Path, holding: bytes) -> Iterator[dict[str, Any]]:
    """Those near the end, for a hook, which cannot read all of a long session at every call."""
    return (_object(line) for line in _raw_lines(path, _TAIL_BYTES) if holding in line)


def document(path: Path) -> dict[str, Any]:
    try:
        return _object(path.read_bytes(), (path,))
    except OSError:
        return {}


@contextmanager
def counting_unreadable() -> Iterator[Collection[object]]:
    """Gives the lines that could not be read within, each once however often its file was gone through."""
    _counting.append(set())
    try:
        yield _counting[-1]
    finally:
        _counting.pop()


def note_unreadable(*place: object) -> None:
    for found in _counting:
        found.add(place)


def stored(text: Any, *place: object) -> Any:
    """What a row of a database holds as JSON; None, and counted, if that cannot be read."""
    try:
        return json.loads(text or "null")
    except (TypeError, ValueError, RecursionError):
        note_unreadable(*place, hash(text))
        return None


def _raw_lines(path: Path, tail: int | None = None) -> Iterator[bytes]:
    try:
        with open(path, "rb") as file:
            if tail:
                file.seek(max(os.fstat(file.fileno()).st_size - tail, 0))
            yield from file
    except OSError:
        return


def _object(data: bytes, place: tuple[object, ...] = ()) -> dict[str, Any]:
    try:
        value = json.loads(data.decode("utf-8-sig", "replace"))
    except (ValueError, RecursionError):
        value = None
    if place and not isinstance(value, dict):
        note_unreadable(*place)
    return value if isinstance(value, dict) else {}


def sessions_in(database: Path, sql: str, query: Query) -> Iterator[Transcript]:
    """`sql` selects each session's own id, the id that it is reported under, and its folder."""
    for key, session, cwd in rows(database, sql):
        if query.wants(session, cwd):
            yield Transcript(database, str(session), cwd, key)


def rows(path: Path, sql: str, *parameters: object) -> Iterator[tuple[Any, ...]]:
    """Read-only. A database of another layout gives nothing, and its sessions show as unknown."""
    import sqlite3

    try:
        database = sqlite3.connect(f"{path.absolute().as_uri()}?mode=ro", uri=True, timeout=2)
        try:
            yield from database.execute(sql, parameters)
        finally:
            database.close()
    except sqlite3.Error:
        return


def counts(holder: Any, *keys: str) -> list[int]:
    values = (holder.get(key) if isinstance(holder, dict) else None for key in keys)
    return [value if isinstance(value, int) and abs(value) < 2**63 else 0 for value in values]


def seconds(stamp: object, path: Path) -> float:
    """An ISO time, or else when the file was last written."""
    try:
        return datetime.fromisoformat(str(stamp).replace("Z", "+00:00")).timestamp()
    except (ValueError, OverflowError):
        return written_at(path)


def written_at(path: Path) -> float:
    try:
        return path.stat().st_mtime
    except OSError:
        return 0


class PastCall(NamedTuple):
    """A call that the model made, named and shaped as a hook would have been sent it. It may not have run."""

    tool: Any
    arguments: Any
    id: Any
    time: float
    cwd: Any = None  # Where it differs from the transcript's.
    mcp: Mapping[str, Any] | None = None  # `mcp_server` and `mcp_tool`, where the tool's name does not tell them.


def objects(value: Any) -> list[dict[str, Any]]:
    """The objects in what should be a list of them."""
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def parsed(text: Any) -> Any:
    """JSON that is stored as text. Anything else stays as it is."""
    try:
        return json.loads(text)
    except (TypeError, ValueError, RecursionError):
        return text


def tool_use_blocks(transcript: Transcript) -> Iterator[PastCall]:
    """The calls in a file of messages in Anthropic's form."""
    for line in lines(transcript.path, b'"tool_use"'):
        for block in objects(lookup(line, "message.content")):
            if block.get("type") == "tool_use":
                time = seconds(line.get("timestamp"), transcript.path)
                yield PastCall(block.get("name"), block.get("input"), block.get("id"), time, line.get("cwd"))
