"""Gemini CLI writes a message again at each change. The first copy of a call has the model's own arguments."""

from __future__ import annotations

from collections.abc import Iterator

from crosshook.adapters.gemini_cli.usage import messages
from crosshook.adapters.gemini_cli.usage import transcripts as transcripts
from crosshook.adapters.past_calls import PastCall, objects
from crosshook.runtime.store.usage import Transcript, seconds


def calls(transcript: Transcript) -> Iterator[PastCall]:
    seen = set()
    for message in messages(transcript.path, b'"toolCalls"'):
        for index, call in enumerate(objects(message.get("toolCalls"))):
            key = str(message.get("id")), str(call.get("id") or index)
            if key not in seen:
                seen.add(key)
                time = seconds(call.get("timestamp") or message.get("timestamp"), transcript.path)
                yield PastCall(call.get("name"), call.get("args"), call.get("id"), time)
