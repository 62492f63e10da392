"""opencode keeps usage on each message, with cached tokens apart from input and reasoning apart from output.

opencode keeps a call and its result in one row. After a rewrite, only the rewritten call is there.
"""

from collections.abc import Iterator
from pathlib import Path

from crosshook.runtime.codec.payload import lookup
from crosshook.runtime.transcripts import (
    PastCall,
    Query,
    Transcript,
    Usage,
    counts,
    home,
    rows,
    sessions_in,
    stored,
)

_SQL = """
SELECT s.directory, IFNULL(s.parent_id, s.id), m.time_created, json_extract(m.data, '$.modelID'),
       json_extract(m.data, '$.tokens')
FROM message m JOIN session s ON s.id = m.session_id WHERE json_extract(m.data, '$.role') = 'assistant'
"""
_CALLS = "SELECT data, time_created / 1000.0 FROM part WHERE session_id = ? ORDER BY time_created, id"


def _database(program: str) -> Path:
    """A fork keeps the same tables under its own name."""
    return home("XDG_DATA_HOME", program, f"~/.local/share/{program}") / f"{program}.db"


def transcripts(query: Query, program: str = "opencode") -> Iterator[Transcript]:
    return sessions_in(_database(program), "SELECT id, IFNULL(parent_id, id), directory FROM session", query)


def read(query: Query, program: str = "opencode") -> Iterator[Usage]:
    for cwd, session, time, model, tokens in rows(_database(program), _SQL):
        if query.wants(session, cwd):
            used = stored(tokens, session, time)
            fresh, output, reasoning = counts(used, "input", "output", "reasoning")
            read, written = counts(lookup(used, "cache"), "read", "write")
            yield Usage(session, time / 1000, model, fresh + read + written, output + reasoning, read, written)


def calls(transcript: Transcript) -> Iterator[PastCall]:
    for data, time in rows(transcript.path, _CALLS, transcript.key):
        part = stored(data, transcript, time)
        if lookup(part, "type") == "tool":
            yield PastCall(part.get("tool"), lookup(part, "state.input"), part.get("callID"), time)
