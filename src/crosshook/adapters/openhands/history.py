"""OpenHands stores an event a file, and a call as the action that a hook is sent."""

from __future__ import annotations

from collections.abc import Iterator

from crosshook.adapters.openhands.usage import transcripts as transcripts
from crosshook.adapters.past_calls import PastCall
from crosshook.runtime.store.usage import Transcript, document, seconds


def calls(transcript: Transcript) -> Iterator[PastCall]:
    for path in sorted(transcript.path.parent.glob("events/event-*.json")):
        event = document(path)
        if event.get("kind") == "ActionEvent" and event.get("action"):
            time = seconds(event.get("timestamp"), path)
            yield PastCall(event.get("tool_name"), event["action"], event.get("tool_call_id"), time)
