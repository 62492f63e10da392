"""goose has a ledger of requests in its database."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

from crosshook.runtime.store.usage import Query, Transcript, Usage, home, rows, sessions_in

_SQL = """
SELECT s.working_dir, s.id, u.created_timestamp, u.model, IFNULL(u.input_tokens, 0), IFNULL(u.output_tokens, 0),
       IFNULL(u.cache_read_tokens, 0), IFNULL(u.cache_write_tokens, 0)
FROM usage_ledger u JOIN sessions s ON s.id = u.session_id
"""


def _database() -> Path:
    return home("XDG_DATA_HOME", "goose", "~/.local/share/goose") / "sessions/sessions.db"


def transcripts(query: Query) -> Iterator[Transcript]:
    return sessions_in(_database(), "SELECT id, id, working_dir FROM sessions", query)


def read(query: Query) -> Iterator[Usage]:
    for cwd, *fields in rows(_database(), _SQL):
        if query.wants(fields[0], cwd):
            yield Usage(*fields)
