"""Claude Code repeats a request's usage on each block of the reply, and copies earlier lines into a forked session.

Claude Code stores each call as its hook gets it, with the folder that its shell was in.
"""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

from crosshook.runtime.codec.payload import lookup
from crosshook.runtime.transcripts import (
    FAST,
    Query,
    Transcript,
    Usage,
    counts,
    first_line,
    home,
    lines,
    seconds,
    tool_use_blocks,
)

calls = tool_use_blocks


def transcripts(query: Query) -> Iterator[Transcript]:
    for transcript in query.files(home("CLAUDE_CONFIG_DIR", "", "~/.claude") / "projects", "*/*.jsonl"):
        first = first_line(transcript, b'"cwd"')
        session = str(first.get("sessionId") or transcript.stem)
        if query.takes(transcript, session, first.get("cwd")):
            for path in (transcript, *sorted((transcript.parent / transcript.stem).glob("subagents/**/*.jsonl"))):
                yield Transcript(path, session, first.get("cwd"))


def read(query: Query) -> Iterator[Usage]:
    seen = set()
    for transcript in transcripts(query):
        for request, usage in _requests(transcript.path, transcript.session).items():
            if (request, usage.time) not in seen:
                seen.add((request, usage.time))
                yield usage


def _requests(path: Path, session: str) -> dict[str, Usage]:
    found: dict[str, Usage] = {}
    for number, line in enumerate(lines(path, b'"usage"')):
        used, time = lookup(line, "message.usage"), seconds(line.get("timestamp"), path)
        request, model = str(lookup(line, "message.id") or number), lookup(line, "message.model")
        parts = {request: _usage(used, session, time, f"{model}{FAST}" if lookup(used, "speed") == "fast" else model)}
        # The top-level counts leave out an advisor's turns and a compaction.
        steps = lookup(used, "iterations")
        for index, step in enumerate(steps if isinstance(steps, list) else ()):
            if lookup(step, "type") != "message":
                parts[f"{request}/{index}"] = _usage(step, session, time, lookup(step, "model") or model)
        for key, usage in parts.items():
            earlier = found.setdefault(key, usage)
            if usage.output > earlier.output:
                found[key] = usage._replace(time=earlier.time)
    return found


def _usage(used: object, session: str, time: float, model: str | None) -> Usage:
    fresh, output, read, written = counts(
        used, "input_tokens", "output_tokens", "cache_read_input_tokens", "cache_creation_input_tokens"
    )
    (for_an_hour,) = counts(lookup(used, "cache_creation"), "ephemeral_1h_input_tokens")
    return Usage(session, time, model, fresh + read + written, output, read, written, for_an_hour)
