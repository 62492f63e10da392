"""Grok Build adds up a turn's usage when it ends. Until then, each request is in its log.

Grok Build stores each call as an update. An MCP call goes through `use_tool`, and a hook hears its own name.
"""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from crosshook.runtime.codec.payload import lookup
from crosshook.runtime.transcripts import PastCall, Query, Transcript, Usage, counts, document, home, lines, seconds


def _home() -> Path:
    return home("GROK_HOME", "", "~/.grok")


def transcripts(query: Query) -> Iterator[Transcript]:
    for path in query.files(_home() / "sessions", "*/*/updates.jsonl"):
        cwd = lookup(document(path.with_name("summary.json")), "info.cwd")
        if query.takes(path, path.parent.name, cwd):
            yield Transcript(path, path.parent.name, cwd)


def read(query: Query) -> Iterator[Usage]:
    unfinished: dict[str, tuple[float, Any]] = {}
    for path, session, _, _ in transcripts(query):
        turns, ended = document(path.with_name("usage.json")).get("turns"), 0.0
        for turn in turns if isinstance(turns, list) else ():
            ended, models = seconds(lookup(turn, "endedAt"), path), lookup(turn, "modelUsage")
            for model, used in models.items() if isinstance(models, dict) else ():
                sent, output, read, written = counts(
                    used, "inputTokens", "outputTokens", "cachedReadTokens", "cacheCreationTokens"
                )
                yield Usage(session, ended, model, sent, output, read, written, lumped=True)
        unfinished[session] = ended, document(path.with_name("summary.json")).get("current_model_id")
    log = _home() / "logs/unified.jsonl"
    for line in lines(log, b'"shell.turn.inference_done"') if unfinished else ():
        session, time = str(line.get("sid")), seconds(line.get("ts"), log)
        if session in unfinished and time > unfinished[session][0]:
            sent, output, read = counts(line.get("ctx"), "prompt_tokens", "completion_tokens", "cached_prompt_tokens")
            yield Usage(session, time, unfinished[session][1], sent, output, read)


def calls(transcript: Transcript) -> Iterator[PastCall]:
    for line in lines(transcript.path, b'"tool_call"'):
        update = lookup(line, "params.update")
        if lookup(update, "sessionUpdate") == "tool_call":
            name, arguments = update.get("title"), update.get("rawInput")
            name = lookup(arguments, "tool_name") if name == "use_tool" else name
            yield PastCall(name, arguments, update.get("toolCallId"), line.get("timestamp", -1))
