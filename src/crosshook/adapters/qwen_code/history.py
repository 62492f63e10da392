"""Qwen Code keeps a subagent's calls in a file of its own, and reaches deferred tools through `tool_call`."""

from __future__ import annotations

from collections.abc import Iterator

from crosshook.adapters.past_calls import PastCall, objects
from crosshook.adapters.qwen_code import usage
from crosshook.runtime.codec.payload import lookup
from crosshook.runtime.store.usage import Query, Transcript, lines, seconds


def transcripts(query: Query) -> Iterator[Transcript]:
    for transcript in usage.transcripts(query):
        subagents = transcript.path.parent.parent / "subagents" / transcript.session
        yield transcript
        yield from (transcript._replace(path=path) for path in sorted(subagents.glob("agent-*.jsonl")))


def calls(transcript: Transcript) -> Iterator[PastCall]:
    for line in lines(transcript.path, b'"functionCall"'):
        for part in objects(lookup(line, "message.parts")) if line.get("type") == "assistant" else ():
            if isinstance(call := part.get("functionCall"), dict):
                name, arguments = call.get("name"), call.get("args")
                if name == "tool_call":
                    name, arguments = lookup(arguments, "name"), lookup(arguments, "arguments")
                time = seconds(line.get("timestamp"), transcript.path)
                yield PastCall(name, arguments, call.get("id"), time, line.get("cwd"))
