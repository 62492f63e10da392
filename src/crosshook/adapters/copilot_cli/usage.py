"""Copilot CLI records each request among the session's events."""

from __future__ import annotations

from collections.abc import Iterator

from crosshook.runtime.payload import lookup
from crosshook.runtime.usage import Query, Usage, counts, first_line, home, lines, seconds


def read(query: Query) -> Iterator[Usage]:
    for path in query.files(
        home("COPILOT_HOME", "", "~/.copilot") / "session-state", f"{query.session or '*'}/events.jsonl"
    ):
        if query.takes(path, path.parent.name, lookup(first_line(path, b'"session.start"'), "data.context.cwd")):
            for line in lines(path, b'"session.usage_record"'):
                used = lookup(line, "data.usage")
                sent, output, read, written = counts(
                    used, "inputTokens", "outputTokens", "cacheReadTokens", "cacheWriteTokens"
                )
                yield Usage(
                    path.parent.name,
                    seconds(line.get("timestamp"), path),
                    lookup(used, "model"),
                    sent,
                    output,
                    read,
                    written,
                )
