"""Mistral Vibe stores each call as an effect, those that its code made too, with its runtime's argument names."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from crosshook.adapters.past_calls import PastCall, objects, parsed
from crosshook.adapters.vibe.usage import changes, snapshot_folder
from crosshook.adapters.vibe.usage import transcripts as transcripts
from crosshook.runtime.codec.payload import lookup
from crosshook.runtime.store.usage import Transcript, counts, document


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
            yield from objects(parsed((folder / "chunks" / f"{Path(str(chunk)).name}.json").read_bytes()))
    yield from objects(lookup(document(snapshot / "projection-state.json"), "snapshot.history.entries"))
    yield from objects([lookup(change, "entry") for change in changes(folder, b'"effect"')])


def _as_hooked(tool: Any, arguments: Any) -> Any:
    blocks = objects(lookup(arguments, "content")) if tool == "file_system.search_replace" else []
    if len(blocks) != 1:
        return arguments
    texts = {"old_string": blocks[0].get("old_str"), "new_string": blocks[0].get("new_str")}
    return {"file_path": arguments.get("file_path"), **texts}
