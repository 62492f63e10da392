"""OpenClaw keeps pi's entries in a database for each agent. One of a kilobyte or more is compressed.

OpenClaw reaches deferred tools through `tool_call`, and a hook hears of the call inside.
"""

import importlib
import json
from collections.abc import Iterator
from typing import Any

from crosshook.adapters.pi.transcripts import calls_in, usage_in
from crosshook.runtime.codec.payload import lookup
from crosshook.runtime.transcripts import PastCall, Query, Transcript, Usage, home, note_unreadable, rows, sessions_in

_SESSIONS = """
SELECT session_id, session_id, json_extract(event_json, '$.cwd') FROM transcript_events
WHERE seq = 0 AND json_extract(event_json, '$.type') = 'session'
"""
_ENTRIES = "SELECT created_at / 1000.0, event_json, event_zstd FROM transcript_events WHERE session_id = ? ORDER BY seq"
_MAX_BYTES = 4 << 20  # The most that it compresses.


def transcripts(query: Query) -> Iterator[Transcript]:
    for database in sorted(home("OPENCLAW_STATE_DIR", "", "~/.openclaw").glob("agents/*/agent/openclaw-agent.sqlite")):
        yield from sessions_in(database, _SESSIONS, query)


def read(query: Query) -> Iterator[Usage]:
    for transcript in transcripts(query):
        for time, entry in entries(transcript):
            yield usage_in(lookup(entry, "message"), transcript.session, time)


def entries(transcript: Transcript) -> Iterator[tuple[float, Any]]:
    for time, text, packed in rows(transcript.path, _ENTRIES, transcript.key):
        try:
            yield time, json.loads(text or _unpacked(packed))
        except (TypeError, ValueError, RecursionError):
            note_unreadable(transcript, time, hash(packed or text))


def _unpacked(packed: bytes) -> bytes:
    """crosshook is installed with zstandard. A hook's Python may lack it, and then misses these entries."""
    try:
        zstandard = importlib.import_module("zstandard")
    except ImportError:
        return b""
    try:
        return bytes(zstandard.ZstdDecompressor().stream_reader(packed).read(_MAX_BYTES))
    except zstandard.ZstdError:
        return b""


def calls(transcript: Transcript) -> Iterator[PastCall]:
    for time, entry in entries(transcript):
        for call in calls_in(entry, time):
            if call.tool == "tool_call":
                call = call._replace(tool=lookup(call.arguments, "id"), arguments=lookup(call.arguments, "args"))
            yield call
