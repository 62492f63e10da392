"""Kimi Code notes each call as an event of its loop, and again in the message that ends the turn."""

from __future__ import annotations

from collections.abc import Iterator

from crosshook.adapters.kimi_code.usage import transcripts as transcripts
from crosshook.adapters.past_calls import PastCall
from crosshook.runtime.store.usage import Transcript, counts, lines


def calls(transcript: Transcript) -> Iterator[PastCall]:
    for line in lines(transcript.path, b'"tool.call"'):
        event = line.get("event")
        if (
            line.get("type") == "context.append_loop_event"
            and isinstance(event, dict)
            and event.get("type") == "tool.call"
        ):
            yield PastCall(
                event.get("name"), event.get("args"), event.get("toolCallId"), counts(line, "time")[0] / 1000
            )
