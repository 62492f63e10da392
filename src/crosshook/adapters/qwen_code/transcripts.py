"""Qwen Code notes each response, a subagent's too, as a telemetry event in the transcript.

Qwen Code keeps a subagent's calls in a file of its own, and reaches deferred tools through `tool_call`.
"""

from collections.abc import Iterator

from crosshook.runtime.codec.payload import lookup
from crosshook.runtime.transcripts import (
    PastCall,
    Query,
    Transcript,
    Usage,
    counts,
    first_line,
    home,
    lines,
    objects,
    seconds,
)


def _sessions(query: Query) -> Iterator[Transcript]:
    for path in query.files(home("QWEN_HOME", "", "~/.qwen") / "projects", "*/chats/*.jsonl"):
        cwd = first_line(path, b'"cwd"').get("cwd")
        if query.takes(path, path.stem, cwd):
            yield Transcript(path, path.stem, cwd)


def transcripts(query: Query) -> Iterator[Transcript]:
    for transcript in _sessions(query):
        subagents = transcript.path.parent.parent / "subagents" / transcript.session
        yield transcript
        yield from (transcript._replace(path=path) for path in sorted(subagents.glob("agent-*.jsonl")))


def read(query: Query) -> Iterator[Usage]:
    for path, session, _, _ in _sessions(query):
        for line in lines(path, b'"qwen-code.api_response"'):
            event = lookup(line, "systemPayload.uiEvent")
            sent, output, total, read = counts(
                event, "input_token_count", "output_token_count", "total_token_count", "cached_content_token_count"
            )
            time = seconds(line.get("timestamp"), path)
            yield Usage(session, time, lookup(event, "model"), sent, max(output, total - sent), read)


def calls(transcript: Transcript) -> Iterator[PastCall]:
    for line in lines(transcript.path, b'"functionCall"'):
        for part in objects(lookup(line, "message.parts")) if line.get("type") == "assistant" else ():
            if isinstance(call := part.get("functionCall"), dict):
                name, arguments = call.get("name"), call.get("args")
                if name == "tool_call":
                    name, arguments = lookup(arguments, "name"), lookup(arguments, "arguments")
                time = seconds(line.get("timestamp"), transcript.path)
                yield PastCall(name, arguments, call.get("id"), time, line.get("cwd"))
