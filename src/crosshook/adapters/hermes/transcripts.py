"""Hermes keeps one total for each session and model, with cached tokens apart from input.

Hermes's shell stays where a `cd` left it, and no record says where that is, so the commands are followed.
"""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

from crosshook.runtime.codec.payload import lookup
from crosshook.runtime.effects.shell.model import OPEN
from crosshook.runtime.effects.shell.walk import walk
from crosshook.runtime.matching.spelling import on_disk
from crosshook.runtime.transcripts import (
    PastCall,
    Query,
    Transcript,
    Usage,
    home,
    objects,
    parsed,
    rows,
    sessions_in,
    stored,
)

_SESSIONS = "SELECT s.id, s.id, IFNULL(s.cwd, p.cwd) FROM sessions s LEFT JOIN sessions p ON p.id = s.parent_session_id"
_SQL = """
SELECT s.cwd, s.id, u.last_seen, u.model, u.input_tokens + u.cache_read_tokens + u.cache_write_tokens, u.output_tokens,
       u.cache_read_tokens, u.cache_write_tokens
FROM session_model_usage u JOIN sessions s ON s.id = u.session_id
"""
_CALLS = "SELECT tool_calls, timestamp FROM messages WHERE session_id = ? AND tool_calls IS NOT NULL ORDER BY id"


def _database() -> Path:
    return home("HERMES_HOME", "", "~/.hermes") / "state.db"


def transcripts(query: Query) -> Iterator[Transcript]:
    return sessions_in(_database(), _SESSIONS, query)


def read(query: Query) -> Iterator[Usage]:
    for cwd, *fields in rows(_database(), _SQL):
        if query.wants(fields[0], cwd):
            yield Usage(*fields)._replace(lumped=True)


def calls(transcript: Transcript) -> Iterator[PastCall]:
    cwd, seen = transcript.cwd, set()
    for listed, time in rows(transcript.path, _CALLS, transcript.key):
        for call in objects(stored(listed, transcript)):
            if (key := hash(str(call))) in seen:  # A compaction writes the latest messages again.
                continue
            seen.add(key)
            name, arguments = lookup(call, "function.name"), parsed(lookup(call, "function.arguments"))
            yield PastCall(name, arguments, call.get("id"), time, cwd)
            if name == "terminal" and not lookup(arguments, "background") and not lookup(arguments, "workdir"):
                cwd = _folder_after(str(lookup(arguments, "command")), cwd)


def _folder_after(command: str, cwd: str | None) -> str | None:
    """It stays put if only running the line would tell."""
    folder = on_disk(walk(command, cwd).last_folder)
    return cwd if OPEN in folder else folder
