"""The sessions of a log, of which only the latest are held in memory."""

import json
import sqlite3
from dataclasses import dataclass, field
from typing import Any

from crosshook.runtime.errors import CrosshookError

Key = tuple[Any, ...]


@dataclass(slots=True, eq=False)
class Session:
    agent: str
    id: str
    first: str
    last: str
    machine: str
    repo: str
    calls: int = 0
    denials: int = 0
    asks: int = 0
    refused: object = None  # its latest denied call, since some agents report the end of that too
    denied_at: list[str] = field(default_factory=list)


class Shelf:
    """Idle sessions, in a temp file. One that goes on days later is then still counted once, and whole."""

    def __init__(self) -> None:
        self._store: sqlite3.Connection | None = None

    def put(self, sessions: list[tuple[Key, Session]]) -> None:
        rows = (
            (json.dumps(key), json.dumps([getattr(each, name) for name in each.__slots__])) for key, each in sessions
        )
        try:
            self._store = self._store or sqlite3.connect("")
            self._store.execute("CREATE TABLE IF NOT EXISTS sessions (key PRIMARY KEY, fields) WITHOUT ROWID")
            self._store.executemany("REPLACE INTO sessions VALUES (?, ?)", rows)
        except sqlite3.Error as error:
            raise CrosshookError(f"the sessions cannot be kept in the temp folder: {error}") from None

    def get(self, key: Key) -> Session | None:
        if self._store is None:
            return None
        row = self._store.execute("SELECT fields FROM sessions WHERE key = ?", [json.dumps(key)]).fetchone()
        return Session(*json.loads(row[0])) if row else None

    def close(self) -> None:
        if self._store:
            self._store.close()
