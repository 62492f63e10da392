"""Hermes keeps one total for each session and model, with cached tokens apart from input."""

from __future__ import annotations

from collections.abc import Iterator

from crosshook.runtime.usage import Query, Usage, home, rows

_SQL = """
SELECT s.cwd, s.id, u.last_seen, u.model, u.input_tokens + u.cache_read_tokens + u.cache_write_tokens, u.output_tokens,
       u.cache_read_tokens, u.cache_write_tokens
FROM session_model_usage u JOIN sessions s ON s.id = u.session_id
"""


def read(query: Query) -> Iterator[Usage]:
    for cwd, *fields in rows(home("HERMES_HOME", "", "~/.hermes") / "state.db", _SQL):
        if query.wants(fields[0], cwd):
            yield Usage(*fields)._replace(lumped=True)
