"""goose has a ledger of requests in its database."""

from __future__ import annotations

from collections.abc import Iterator

from crosshook.runtime.usage import Query, Usage, home, rows

_SQL = """
SELECT s.working_dir, s.id, u.created_timestamp, u.model, IFNULL(u.input_tokens, 0), IFNULL(u.output_tokens, 0),
       IFNULL(u.cache_read_tokens, 0), IFNULL(u.cache_write_tokens, 0)
FROM usage_ledger u JOIN sessions s ON s.id = u.session_id
"""


def read(query: Query) -> Iterator[Usage]:
    database = home("XDG_DATA_HOME", "goose", "~/.local/share/goose") / "sessions/sessions.db"
    for cwd, *fields in rows(database, _SQL):
        if query.wants(fields[0], cwd):
            yield Usage(*fields)
