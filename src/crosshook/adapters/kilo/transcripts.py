"""Kilo Code keeps opencode's tables. Kilo Code stores calls as opencode does."""

from collections.abc import Iterator

from crosshook.adapters.opencode import transcripts as opencode
from crosshook.adapters.opencode.transcripts import calls as calls
from crosshook.runtime.transcripts import Query, Transcript, Usage


def transcripts(query: Query) -> Iterator[Transcript]:
    return opencode.transcripts(query, "kilo")


def read(query: Query) -> Iterator[Usage]:
    return opencode.read(query, "kilo")
