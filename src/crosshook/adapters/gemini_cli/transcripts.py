"""Gemini CLI writes a message again each time it changes, and counts thoughts apart from output.

Gemini CLI writes a message again at each change. The first copy of a call has the model's own arguments.
"""

import hashlib
import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from crosshook.runtime.transcripts import (
    PastCall,
    Query,
    Transcript,
    Usage,
    counts,
    document,
    first_line,
    home,
    lines,
    objects,
    seconds,
)


def transcripts(query: Query) -> Iterator[Transcript]:
    for path in query.files(home("GEMINI_CLI_HOME", ".gemini", "~/.gemini") / "tmp", "*/chats/**/*.json*"):
        if path.suffix == ".json" and path.with_suffix(".jsonl").exists():
            continue  # Resuming an older session copies it into the newer form.
        markers = (folder / ".project_root" for folder in path.parents)
        cwd = next((marker.read_text("utf-8", "replace").strip() for marker in markers if marker.is_file()), None)
        hashed = (root for root in query.roots if hashlib.sha256(os.fsencode(root)).hexdigest() in path.parts)
        cwd = cwd or next(hashed, None)  # Older releases name the folder by this hash alone.
        head = document(path) if path.suffix == ".json" else first_line(path, b'"sessionId"')
        session = str(head.get("sessionId") or path.stem)
        if query.takes(path, session, cwd):
            yield Transcript(path, session, cwd)


def messages(path: Path, holding: bytes) -> Iterable[dict[str, Any]]:
    """Older releases keep a session as one JSON document."""
    if path.suffix != ".json":
        return lines(path, holding)
    listed = document(path).get("messages")
    return [each for each in listed if isinstance(each, dict)] if isinstance(listed, list) else []


def read(query: Query) -> Iterator[Usage]:
    for path, session, _, _ in transcripts(query):
        latest = {str(line.get("id")): line for line in messages(path, b'"tokens"') if line.get("tokens")}
        for line in latest.values():
            sent, tool, output, thoughts, read = counts(line["tokens"], "input", "tool", "output", "thoughts", "cached")
            time = seconds(line.get("timestamp"), path)
            yield Usage(session, time, line.get("model"), sent + tool, output + thoughts, read)


def calls(transcript: Transcript) -> Iterator[PastCall]:
    seen = set()
    for message in messages(transcript.path, b'"toolCalls"'):
        for index, call in enumerate(objects(message.get("toolCalls"))):
            key = str(message.get("id")), str(call.get("id") or index)
            if key not in seen:
                seen.add(key)
                time = seconds(call.get("timestamp") or message.get("timestamp"), transcript.path)
                yield PastCall(call.get("name"), call.get("args"), call.get("id"), time)
