"""opencode keeps a call and its result in one row. After a rewrite, only the rewritten call is there."""

from __future__ import annotations

from collections.abc import Iterator

from crosshook.adapters.opencode.usage import transcripts as transcripts
from crosshook.adapters.past_calls import PastCall, parsed
from crosshook.runtime.codec.payload import lookup
from crosshook.runtime.store.usage import Transcript, rows

_SQL = "SELECT data, time_created / 1000.0 FROM part WHERE session_id = ? ORDER BY time_created, id"


def calls(transcript: Transcript) -> Iterator[PastCall]:
    for data, time in rows(transcript.path, _SQL, transcript.key):
        part = parsed(data)
        if lookup(part, "type") == "tool":
            yield PastCall(part.get("tool"), lookup(part, "state.input"), part.get("callID"), time)
