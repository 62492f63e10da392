"""Hermes's shell stays where a `cd` left it, and no record says where that is, so the commands are followed."""

from __future__ import annotations

from collections.abc import Iterator

from crosshook.adapters.hermes.usage import transcripts as transcripts
from crosshook.adapters.past_calls import PastCall, objects, parsed
from crosshook.runtime.codec.payload import lookup
from crosshook.runtime.effects.shell.unknown import OPEN
from crosshook.runtime.effects.shell.walk import walk
from crosshook.runtime.store.usage import Transcript, rows

_SQL = "SELECT tool_calls, timestamp FROM messages WHERE session_id = ? AND tool_calls IS NOT NULL ORDER BY id"


def calls(transcript: Transcript) -> Iterator[PastCall]:
    cwd, seen = transcript.cwd, set()
    for listed, time in rows(transcript.path, _SQL, transcript.key):
        for call in objects(parsed(listed)):
            if (key := hash(str(call))) in seen:  # A compaction writes the latest messages again.
                continue
            seen.add(key)
            name, arguments = lookup(call, "function.name"), parsed(lookup(call, "function.arguments"))
            yield PastCall(name, arguments, call.get("id"), time, cwd)
            if name == "terminal" and not lookup(arguments, "background") and not lookup(arguments, "workdir"):
                cwd = _folder_after(str(lookup(arguments, "command")), cwd)


def _folder_after(command: str, cwd: str | None) -> str | None:
    """It stays put if only running the line would tell."""
    folder = walk(command, cwd).last_folder
    return cwd if OPEN in folder else folder
