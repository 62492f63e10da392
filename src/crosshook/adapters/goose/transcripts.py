"""goose has a ledger of requests in its database. goose keeps calls in its table of messages."""

from collections.abc import Iterator
from pathlib import Path

from crosshook.runtime.codec.payload import lookup
from crosshook.runtime.transcripts import (
    PastCall,
    Query,
    Transcript,
    Usage,
    home,
    objects,
    rows,
    sessions_in,
    stored,
)

_SQL = """
SELECT s.working_dir, s.id, u.created_timestamp, u.model, IFNULL(u.input_tokens, 0), IFNULL(u.output_tokens, 0),
       IFNULL(u.cache_read_tokens, 0), IFNULL(u.cache_write_tokens, 0)
FROM usage_ledger u JOIN sessions s ON s.id = u.session_id
"""
_CALLS = """
SELECT content_json, created_timestamp FROM messages WHERE session_id = ? AND role = 'assistant' ORDER BY id
"""


def _database() -> Path:
    return home("XDG_DATA_HOME", "goose", "~/.local/share/goose") / "sessions/sessions.db"


def transcripts(query: Query) -> Iterator[Transcript]:
    return sessions_in(_database(), "SELECT id, id, working_dir FROM sessions", query)


def read(query: Query) -> Iterator[Usage]:
    for cwd, *fields in rows(_database(), _SQL):
        if query.wants(fields[0], cwd):
            yield Usage(*fields)


def calls(transcript: Transcript) -> Iterator[PastCall]:
    for content, time in rows(transcript.path, _CALLS, transcript.key):
        for block in objects(stored(content, transcript)):
            if block.get("type") == "toolRequest":
                call = lookup(block, "toolCall.value")
                yield PastCall(lookup(call, "name"), lookup(call, "arguments"), block.get("id"), time)
