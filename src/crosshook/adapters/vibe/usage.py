"""Mistral Vibe keeps a session's total in a snapshot, and the changes since then in a journal."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from crosshook.runtime.codec.payload import lookup
from crosshook.runtime.store.usage import Query, Transcript, Usage, counts, document, home, lines, written_at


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
