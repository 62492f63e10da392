"""Copilot CLI records each request among the session's events."""

from __future__ import annotations

from collections.abc import Iterator

from crosshook.runtime.codec.payload import lookup
from crosshook.runtime.store.usage import Query, Transcript, Usage, counts, first_line, home, lines, seconds


def transcripts(query: Query) -> Iterator[Transcript]:
    folder = home("COPILOT_HOME", "", "~/.copilot") / "session-state"
    for path in query.files(folder, f"{query.session or '*'}/events.jsonl"):
        cwd = lookup(first_line(path, b'"session.start"'), "data.context.cwd")
        if query.takes(path, path.parent.name, cwd):
            yield Transcript(path, path.parent.name, cwd)


def read(query: Query) -> Iterator[Usage]:
    for path, session, _, _ in transcripts(query):
        for line in lines(path, b'"session.usage_record"'):
            used, time = lookup(line, "data.usage"), seconds(line.get("timestamp"), path)
            sent, output, read, written = counts(
                used, "inputTokens", "outputTokens", "cacheReadTokens", "cacheWriteTokens"
            )
            yield Usage(session, time, lookup(used, "model"), sent, output, read, written)
