"""Qwen Code notes each response, a subagent's too, as a telemetry event in the transcript."""

from __future__ import annotations

from collections.abc import Iterator

from crosshook.runtime.codec.payload import lookup
from crosshook.runtime.store.usage import Query, Transcript, Usage, counts, first_line, home, lines, seconds


def transcripts(query: Query) -> Iterator[Transcript]:
    for path in query.files(home("QWEN_HOME", "", "~/.qwen") / "projects", "*/chats/*.jsonl"):
        cwd = first_line(path, b'"cwd"').get("cwd")
        if query.takes(path, path.stem, cwd):
            yield Transcript(path, path.stem, cwd)


def read(query: Query) -> Iterator[Usage]:
    for path, session, _, _ in transcripts(query):
        for line in lines(path, b'"qwen-code.api_response"'):
            event = lookup(line, "systemPayload.uiEvent")
            sent, output, total, read = counts(
                event, "input_token_count", "output_token_count", "total_token_count", "cached_content_token_count"
            )
            time = seconds(line.get("timestamp"), path)
            yield Usage(session, time, lookup(event, "model"), sent, max(output, total - sent), read)
