"""Kimi Code records each request in the wire file of the agent that made it."""

from __future__ import annotations

from collections.abc import Iterator

from crosshook.runtime.store.usage import Query, Transcript, Usage, counts, document, home, lines


def transcripts(query: Query) -> Iterator[Transcript]:
    for state in sorted((home("KIMI_CODE_HOME", "", "~/.kimi-code") / "sessions").glob("*/*/state.json")):
        session, cwd = state.parent.name, document(state).get("cwd")
        if query.wants(session, cwd):
            yield from (Transcript(path, session, cwd) for path in sorted(state.parent.glob("agents/*/wire.jsonl")))


def read(query: Query) -> Iterator[Usage]:
    for path, session, _, _ in transcripts(query):
        for line in lines(path, b'"usage.record"'):
            fresh, output, read, written = counts(
                line.get("usage"), "inputOther", "output", "inputCacheRead", "inputCacheCreation"
            )
            time = counts(line, "time")[0] / 1000
            yield Usage(session, time, line.get("model"), fresh + read + written, output, read, written)
