"""pi stores the calls that the model made. Those that its code made are not there."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from crosshook.adapters.past_calls import PastCall, objects
from crosshook.adapters.pi.usage import transcripts as transcripts
from crosshook.runtime.codec.payload import lookup
from crosshook.runtime.store.usage import Transcript, lines, seconds


def calls(transcript: Transcript) -> Iterator[PastCall]:
    for line in lines(transcript.path, b'"toolCall"'):
        yield from calls_in(line, seconds(line.get("timestamp"), transcript.path))


def calls_in(entry: Any, time: float) -> Iterator[PastCall]:
    for block in objects(lookup(entry, "message.content")):
        if block.get("type") == "toolCall":
            yield PastCall(block.get("name"), block.get("arguments"), block.get("id"), time)
