"""Claude Code repeats a request's usage on each block of the reply, and copies earlier lines into a forked session."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

from crosshook.runtime.payload import lookup
from crosshook.runtime.usage import Query, Usage, counts, first_line, home, lines, seconds


def read(query: Query) -> Iterator[Usage]:
    seen = set()
    for transcript in query.files(home("CLAUDE_CONFIG_DIR", "", "~/.claude") / "projects", "*/*.jsonl"):
        first = first_line(transcript, b'"cwd"')
        session = str(first.get("sessionId") or transcript.stem)
        if query.takes(transcript, session, first.get("cwd")):
            for path in (transcript, *sorted(transcript.with_suffix("").glob("subagents/**/*.jsonl"))):
                for request, usage in _requests(path, session).items():
                    if (request, usage.time) not in seen:
                        seen.add((request, usage.time))
                        yield usage


def _requests(path: Path, session: str) -> dict[str, Usage]:
    found: dict[str, Usage] = {}
    for number, line in enumerate(lines(path, b'"usage"')):
        used = lookup(line, "message.usage")
        fresh, output, read, written = counts(
            used, "input_tokens", "output_tokens", "cache_read_input_tokens", "cache_creation_input_tokens"
        )
        (for_an_hour,) = counts(lookup(used, "cache_creation"), "ephemeral_1h_input_tokens")
        time, model = seconds(line.get("timestamp"), path), lookup(line, "message.model")
        usage = Usage(session, time, model, fresh + read + written, output, read, written, for_an_hour)
        request = str(lookup(line, "message.id") or number)
        earlier = found.setdefault(request, usage)
        if output > earlier.output:
            found[request] = usage._replace(time=earlier.time)
    return found
