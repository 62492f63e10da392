"""Kimi Code records each request in the wire file of the agent that made it.

Kimi Code notes each call as an event of its loop, and again in the message that ends the turn.
"""

from collections.abc import Iterator

from crosshook.runtime.transcripts import PastCall, Query, Transcript, Usage, counts, document, home, lines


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


def calls(transcript: Transcript) -> Iterator[PastCall]:
    for line in lines(transcript.path, b'"tool.call"'):
        event = line.get("event")
        if (
            line.get("type") == "context.append_loop_event"
            and isinstance(event, dict)
            and event.get("type") == "tool.call"
        ):
            yield PastCall(
                event.get("name"), event.get("args"), event.get("toolCallId"), counts(line, "time")[0] / 1000
            )
