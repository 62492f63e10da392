"""OpenClaw reaches deferred tools through `tool_call`, and a hook hears of the call inside."""

from __future__ import annotations

from collections.abc import Iterator

from crosshook.adapters.openclaw.usage import entries
from crosshook.adapters.openclaw.usage import transcripts as transcripts
from crosshook.adapters.past_calls import PastCall
from crosshook.adapters.pi.history import calls_in
from crosshook.runtime.codec.payload import lookup
from crosshook.runtime.store.usage import Transcript


def calls(transcript: Transcript) -> Iterator[PastCall]:
    for time, entry in entries(transcript):
        for call in calls_in(entry, time):
            if call.tool == "tool_call":
                call = call._replace(tool=lookup(call.arguments, "id"), arguments=lookup(call.arguments, "args"))
            yield call
