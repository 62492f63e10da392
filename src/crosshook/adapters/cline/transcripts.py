"""Cline keeps usage on each message. A subagent's messages have a file of their own in the session's folder.

Cline stores each call as the model made it.
"""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from crosshook.runtime.codec.payload import lookup
from crosshook.runtime.transcripts import (
    PastCall,
    Query,
    Transcript,
    Usage,
    counts,
    document,
    home,
    objects,
    written_at,
)


def transcripts(query: Query) -> Iterator[Transcript]:
    for path in query.files(home("CLINE_DIR", "", "~/.cline") / "data/sessions", "*/*.messages.json"):
        session = path.parent.name
        cwd = document(path.with_name(f"{session}.json")).get("cwd")
        if query.takes(path, session, cwd):
            yield Transcript(path, session, cwd)


def messages(path: Path) -> Iterator[tuple[float, Any]]:
    listed = document(path).get("messages")
    for message in listed if isinstance(listed, list) else ():
        yield counts(message, "ts")[0] / 1000 or written_at(path), message


def read(query: Query) -> Iterator[Usage]:
    for path, session, _, _ in transcripts(query):
        for time, message in messages(path):
            sent, output, read, written = counts(
                lookup(message, "metrics"), "inputTokens", "outputTokens", "cacheReadTokens", "cacheWriteTokens"
            )
            yield Usage(session, time, lookup(message, "modelInfo.id"), sent, output, read, written)


def calls(transcript: Transcript) -> Iterator[PastCall]:
    for time, message in messages(transcript.path):
        for block in objects(lookup(message, "content")):
            if block.get("type") == "tool_use":
                yield PastCall(block.get("name"), block.get("input"), block.get("id"), time)
