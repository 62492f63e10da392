"""opencode keeps usage on each message, with cached tokens apart from input and reasoning apart from output."""

from __future__ import annotations

import json
from collections.abc import Iterator

from crosshook.runtime.payload import lookup
from crosshook.runtime.usage import Query, Usage, counts, home, rows

_SQL = """
SELECT s.directory, IFNULL(s.parent_id, s.id), m.time_created, json_extract(m.data, '$.modelID'),
       json_extract(m.data, '$.tokens')
FROM message m JOIN session s ON s.id = m.session_id WHERE json_extract(m.data, '$.role') = 'assistant'
"""


def read(query: Query) -> Iterator[Usage]:
    for cwd, session, time, model, tokens in rows(
        home("XDG_DATA_HOME", "opencode", "~/.local/share/opencode") / "opencode.db", _SQL
    ):
        if query.wants(session, cwd):
            used = json.loads(tokens)
            fresh, output, reasoning = counts(used, "input", "output", "reasoning")
            read, written = counts(lookup(used, "cache"), "read", "write")
            yield Usage(session, time / 1000, model, fresh + read + written, output + reasoning, read, written)
