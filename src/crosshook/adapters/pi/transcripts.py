"""pi keeps usage on each message, with cached tokens apart from input. A fork begins with a copy of its parent.

pi stores the calls that the model made. Those that its code made are not there.
"""

from collections.abc import Iterator
from typing import Any

from crosshook.runtime.codec.payload import lookup
from crosshook.runtime.transcripts import (
    PastCall,
    Query,
    Transcript,
    Usage,
    counts,
    first_line,
    home,
    lines,
    objects,
    seconds,
)


def transcripts(query: Query) -> Iterator[Transcript]:
    for path in query.files(home("PI_CODING_AGENT_DIR", "", "~/.pi/agent") / "sessions", "*/*.jsonl"):
        header = first_line(path, b'"session"')
        if query.takes(path, header.get("id"), header.get("cwd")):
            yield Transcript(path, str(header.get("id")), header.get("cwd"))


def read(query: Query) -> Iterator[Usage]:
    seen = set()
    for path, session, _, _ in transcripts(query):
        for line in lines(path, b'"usage"'):
            entry = (str(line.get("id")), str(line.get("timestamp")))
            if entry not in seen:
                seen.add(entry)
                yield usage_in(line.get("message", line), session, seconds(line.get("timestamp"), path))


def usage_in(message: Any, session: str, time: float) -> Usage:
    fresh, output, read, written = counts(lookup(message, "usage"), "input", "output", "cacheRead", "cacheWrite")
    return Usage(session, time, lookup(message, "model"), fresh + read + written, output, read, written)


def calls(transcript: Transcript) -> Iterator[PastCall]:
    for line in lines(transcript.path, b'"toolCall"'):
        yield from calls_in(line, seconds(line.get("timestamp"), transcript.path))


def calls_in(entry: Any, time: float) -> Iterator[PastCall]:
    for block in objects(lookup(entry, "message.content")):
        if block.get("type") == "toolCall":
            yield PastCall(block.get("name"), block.get("arguments"), block.get("id"), time)
