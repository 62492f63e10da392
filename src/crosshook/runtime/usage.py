"""Tokens, from the agents' own records. An agent that keeps any has a usage.py with `read(query)` in its folder."""

from __future__ import annotations

import importlib
import importlib.util
import json
import os
from collections.abc import Collection, Iterator
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple

from crosshook.runtime.state import is_inside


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


class Query(NamedTuple):
    """The sessions that ran in `root`, or only one. `transcripts` are known to belong, wherever they lie."""

    root: str
    session: str | None = None
    transcripts: Collection[str] = ()

    def wants(self, session: object, cwd: object) -> bool:
        if self.session is not None:
            return session == self.session
        return isinstance(cwd, str) and os.path.isabs(cwd) and is_inside(cwd, self.root)

    def files(self, folder: Path, pattern: str) -> list[Path]:
        named = [Path(path) for path in self.transcripts]
        found = [] if self.session and named else sorted(folder.glob(pattern))
        return list({os.path.realpath(path): path for path in (*found, *named)}.values())

    def takes(self, path: Path, session: object, cwd: object) -> bool:
        return str(path) in self.transcripts or self.wants(session, cwd)


def records_usage(agent: str) -> bool:
    try:
        return importlib.util.find_spec(f"crosshook.adapters.{agent}.usage") is not None
    except ModuleNotFoundError:
        return False


def usage_of(agent: str, query: Query) -> Iterator[Usage]:
    if records_usage(agent):
        found = importlib.import_module(f"crosshook.adapters.{agent}.usage").read(query)
        yield from (usage for usage in found if usage.input or usage.output)


def home(variable: str, below: str, usual: str) -> Path:
    """An agent's folder: `below` the one that `variable` names, if it is set."""
    moved = os.environ.get(variable)
    return Path(moved, below) if moved else Path(usual).expanduser()


def lines(path: Path, *holding: bytes) -> Iterator[dict[str, Any]]:
    """The objects of a JSONL file whose text holds one of these. A torn line, still being written, is empty."""
    try:
        with open(path, "rb") as file:
            for line in file:
                if any(word in line for word in holding):
                    yield _object(line)
    except OSError:
        return


def first_line(path: Path, holding: bytes) -> dict[str, Any]:
    return next(lines(path, holding), {})


def document(path: Path) -> dict[str, Any]:
    try:
        return _object(path.read_bytes())
    except OSError:
        return {}


def _object(data: bytes) -> dict[str, Any]:
    try:
        value = json.loads(data.decode("utf-8-sig", "replace"))
    except (ValueError, RecursionError):
        return {}
    return value if isinstance(value, dict) else {}


def rows(path: Path, sql: str) -> Iterator[tuple[Any, ...]]:
    """Read-only. A database of another layout gives nothing, and its sessions show as unknown."""
    import sqlite3

    try:
        database = sqlite3.connect(f"{path.absolute().as_uri()}?mode=ro", uri=True, timeout=2)
        try:
            yield from database.execute(sql)
        finally:
            database.close()
    except sqlite3.Error:
        return


def counts(holder: Any, *keys: str) -> list[int]:
    values = (holder.get(key) if isinstance(holder, dict) else None for key in keys)
    return [value if isinstance(value, int) else 0 for value in values]


def seconds(stamp: object, path: Path) -> float:
    """An ISO time, or else when the file was last written."""
    try:
        return datetime.fromisoformat(str(stamp).replace("Z", "+00:00")).timestamp()
    except ValueError:
        return path.stat().st_mtime
