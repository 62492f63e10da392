"""goose keeps calls in its table of messages."""

from __future__ import annotations

from collections.abc import Iterator

from crosshook.adapters.goose.usage import transcripts as transcripts
from crosshook.adapters.past_calls import PastCall, objects, parsed
from crosshook.runtime.codec.payload import lookup
from crosshook.runtime.store.usage import Transcript, rows

_SQL = """
SELECT content_json, created_timestamp FROM messages WHERE session_id = ? AND role = 'assistant' ORDER BY id
"""


def calls(transcript: Transcript) -> Iterator[PastCall]:
    for content, time in rows(transcript.path, _SQL, transcript.key):
        for block in objects(parsed(content)):
            if block.get("type") == "toolRequest":
                call = lookup(block, "toolCall.value")
                yield PastCall(lookup(call, "name"), lookup(call, "arguments"), block.get("id"), time)
