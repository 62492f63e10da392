"""Droid keeps one total for a session, under the model that it last used."""

from __future__ import annotations

from collections.abc import Iterator

from crosshook.runtime.usage import Query, Usage, counts, document, first_line, home, seconds


def read(query: Query) -> Iterator[Usage]:
    for path in query.files(home("FACTORY_HOME_OVERRIDE", ".factory", "~/.factory") / "sessions", "*/*.jsonl"):
        file = path.with_suffix(".settings.json")
        if file.is_file() and query.takes(path, path.stem, first_line(path, b'"session_start"').get("cwd")):
            settings = document(file)
            fresh, output, read, written = counts(
                settings.get("tokenUsage"), "inputTokens", "outputTokens", "cacheReadTokens", "cacheCreationTokens"
            )
            yield Usage(
                path.stem,
                seconds(None, file),
                settings.get("model"),
                fresh + read + written,
                output,
                read,
                written,
                lumped=True,
            )
