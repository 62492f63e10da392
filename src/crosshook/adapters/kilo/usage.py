"""Kilo Code keeps opencode's tables."""

from __future__ import annotations

from collections.abc import Iterator

from crosshook.adapters.opencode import usage as opencode
from crosshook.runtime.store.usage import Query, Transcript, Usage


def transcripts(query: Query) -> Iterator[Transcript]:
    return opencode.transcripts(query, "kilo")


def read(query: Query) -> Iterator[Usage]:
    return opencode.read(query, "kilo")
