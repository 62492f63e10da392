"""Cline stores each call as the model made it."""

from __future__ import annotations

from collections.abc import Iterator

from crosshook.adapters.cline.usage import messages
from crosshook.adapters.cline.usage import transcripts as transcripts
from crosshook.adapters.past_calls import PastCall, objects
from crosshook.runtime.codec.payload import lookup
from crosshook.runtime.store.usage import Transcript


def calls(transcript: Transcript) -> Iterator[PastCall]:
    for time, message in messages(transcript.path):
        for block in objects(lookup(message, "content")):
            if block.get("type") == "tool_use":
                yield PastCall(block.get("name"), block.get("input"), block.get("id"), time)
