"""Mistral Vibe keeps a session's total in a snapshot, and the changes since then in a journal.

Mistral Vibe stores each call as an effect, those that its code made too, with its runtime's argument names.
"""

import contextlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from crosshook.runtime.codec.payload import lookup
from crosshook.runtime.transcripts import (
    PastCall,
    Query,
    Transcript,
    Usage,
    counts,
    document,
    home,
    lines,
    objects,
    stored,
    written_at,
)


def transcripts(query: Query) -> Iterator[Transcript]:
    for folder in query.files(home("VIBE_HOME", "", "~/.vibe") / "logs/session/unified", "*"):
        about = document(folder / "meta.json")
        session, cwd = about.get("parent_session_id") or folder.name, lookup(about, "environment.working_directory")
        if query.takes(folder, session, cwd):
            yield Transcript(folder, str(session), cwd)


def snapshot_folder(folder: Path) -> Path:
    return folder / "generations" / Path(str(document(folder / "CURRENT").get("generation"))).name


def changes(folder: Path, holding: bytes) -> Iterator[Any]:
    """What the journal says of the session, from before the snapshot too."""
    for path in sorted(folder.glob("journal/*.jsonl")):
        for line in lines(path, holding):
            delta = lookup(line, "payload.delta")
            yield from delta if isinstance(delta, list) else ()


def read(query: Query) -> Iterator[Usage]:
    for folder, session, _, _ in transcripts(query):
        states = [document(snapshot_folder(folder) / "projection-state.json").get("snapshot")]
        states += [lookup(change, "state") for change in changes(folder, b'"tokenUsage"')]
        totals = (lookup(state, "session.tokenUsage") for state in states)
        sent, output, read = max(counts(each, "inputTokens", "outputTokens", "cachedInputTokens") for each in totals)
        model = lookup(document(folder / "meta.json"), "config.model_name")
        yield Usage(session, written_at(folder / "CURRENT"), model, sent, output, read, lumped=True)


def calls(transcript: Transcript) -> Iterator[PastCall]:
    effects = {str(entry.get("id")): entry for entry in _entries(transcript.path) if entry.get("type") == "effect"}
    for key, effect in effects.items():
        tool, arguments = lookup(effect, "detail.toolName"), lookup(effect, "detail.input")
        if tool != "run_typescript":  # A hook hears only of the calls that the code makes.
            yield PastCall(tool, _as_hooked(tool, arguments), key, counts(effect, "createdAt")[0] / 1000)


def _entries(folder: Path) -> Iterator[dict[str, Any]]:
    snapshot = snapshot_folder(folder)
    chunks = lookup(document(snapshot / "manifest.json"), "projection_state.chunks")
    for chunk in chunks if isinstance(chunks, list) else ():
        with contextlib.suppress(OSError, ValueError):
            yield from objects(stored((folder / "chunks" / f"{Path(str(chunk)).name}.json").read_bytes(), folder))
    yield from objects(lookup(document(snapshot / "projection-state.json"), "snapshot.history.entries"))
    yield from objects([lookup(change, "entry") for change in changes(folder, b'"effect"')])


def _as_hooked(tool: Any, arguments: Any) -> Any:
    blocks = objects(lookup(arguments, "content")) if tool == "file_system.search_replace" else []
    if len(blocks) != 1:
        return arguments
    texts = {"old_string": blocks[0].get("old_str"), "new_string": blocks[0].get("new_str")}
    return {"file_path": arguments.get("file_path"), **texts}
