"""Hermes keeps one total for each session and model, with cached tokens apart from input."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

from crosshook.runtime.store.usage import Query, Transcript, Usage, home, rows, sessions_in

_SESSIONS = "SELECT s.id, s.id, IFNULL(s.cwd, p.cwd) FROM sessions s LEFT JOIN sessions p ON p.id = s.parent_session_id"
_SQL = """
SELECT s.cwd, s.id, u.last_seen, u.model, u.input_tokens + u.cache_read_tokens + u.cache_write_tokens, u.output_tokens,
       u.cache_read_tokens, u.cache_write_tokens
FROM session_model_usage u JOIN sessions s ON s.id = u.session_id
"""


def _database() -> Path:
    return home("HERMES_HOME", "", "~/.hermes") / "state.db"


def transcripts(query: Query) -> Iterator[Transcript]:
    return sessions_in(_database(), _SESSIONS, query)


def read(query: Query) -> Iterator[Usage]:
    for cwd, *fields in rows(_database(), _SQL):
        if query.wants(fields[0], cwd):
            yield Usage(*fields)._replace(lumped=True)
