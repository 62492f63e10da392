"""Kimi Code records each request in the wire file of the agent that made it."""

from __future__ import annotations

from collections.abc import Iterator

from crosshook.runtime.usage import Query, Usage, counts, document, home, lines


def read(query: Query) -> Iterator[Usage]:
    for state in sorted((home("KIMI_CODE_HOME", "", "~/.kimi-code") / "sessions").glob("*/*/state.json")):
        session = state.parent.name
        if query.wants(session, document(state).get("cwd")):
            for line in (
                line for path in state.parent.glob("agents/*/wire.jsonl") for line in lines(path, b'"usage.record"')
            ):
                fresh, output, read, written = counts(
                    line.get("usage"), "inputOther", "output", "inputCacheRead", "inputCacheCreation"
                )
                yield Usage(
                    session,
                    counts(line, "time")[0] / 1000,
                    line.get("model"),
                    fresh + read + written,
                    output,
                    read,
                    written,
                )
