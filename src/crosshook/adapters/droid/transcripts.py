"""Droid keeps one total for a session, under the model that it last used.

Droid stores each call as its hook gets it.
"""

from collections.abc import Iterator

from crosshook.runtime.transcripts import (
    Query,
    Transcript,
    Usage,
    counts,
    document,
    first_line,
    home,
    seconds,
    tool_use_blocks,
)

calls = tool_use_blocks


def transcripts(query: Query) -> Iterator[Transcript]:
    for path in query.files(home("FACTORY_HOME_OVERRIDE", ".factory", "~/.factory") / "sessions", "*/*.jsonl"):
        cwd = first_line(path, b'"session_start"').get("cwd")
        if query.takes(path, path.stem, cwd):
            yield Transcript(path, path.stem, cwd)


def read(query: Query) -> Iterator[Usage]:
    for path, _, _, _ in transcripts(query):
        file = path.parent / f"{path.stem}.settings.json"
        if file.is_file():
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
