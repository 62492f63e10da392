"""Grok Build stores each call as an update. An MCP call goes through `use_tool`, and a hook hears its own name."""

from __future__ import annotations

from collections.abc import Iterator

from crosshook.adapters.grok.usage import transcripts as transcripts
from crosshook.adapters.past_calls import PastCall
from crosshook.runtime.codec.payload import lookup
from crosshook.runtime.store.usage import Transcript, lines


def calls(transcript: Transcript) -> Iterator[PastCall]:
    for line in lines(transcript.path, b'"tool_call"'):
        update = lookup(line, "params.update")
        if lookup(update, "sessionUpdate") == "tool_call":
            name, arguments = update.get("title"), update.get("rawInput")
            name = lookup(arguments, "tool_name") if name == "use_tool" else name
            yield PastCall(name, arguments, update.get("toolCallId"), line.get("timestamp", -1))
