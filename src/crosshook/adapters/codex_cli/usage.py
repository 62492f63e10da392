"""Codex writes running totals: cached tokens are inside input, reasoning inside output. A fork replays them."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path

from crosshook.runtime.codec.payload import lookup
from crosshook.runtime.store.usage import Query, Transcript, Usage, counts, first_line, home, lines, seconds

_REPLAY_SECONDS = 1  # with the parent's file gone, only their time tells replayed lines from new ones


def transcripts(query: Query) -> Iterator[Transcript]:
    for path in query.files(home("CODEX_HOME", "", "~/.codex"), "*sessions/**/rollout-*.jsonl"):
        meta = first_line(path, b'"session_meta"')
        session = lookup(meta, "payload.session_id") or lookup(meta, "payload.id") or path.stem
        if query.takes(path, session, lookup(meta, "payload.cwd")):
            yield Transcript(path, str(session), lookup(meta, "payload.cwd"))


def parent_file(path: Path, parent_id: object, known: Iterable[str] = ()) -> Path | None:
    """The rollout that this one was forked from."""
    if not parent_id:
        return None
    every_session = home("CODEX_HOME", "", "~/.codex").glob("*sessions/**/*.jsonl")
    places = chain(map(Path, known), path.parent.iterdir(), every_session)
    return next((each for each in places if each != path and each.stem.endswith(str(parent_id))), None)


def read(query: Query) -> Iterator[Usage]:
    for path, session, _, _ in transcripts(query):
        meta = first_line(path, b'"session_meta"')
        parent_id = lookup(meta, "payload.forked_from_id")
        parent = parent_file(path, parent_id, query.transcripts)
        inherited = {totals for _, _, totals in _totals(parent)} if parent else set()
        forked_at = seconds(meta.get("timestamp"), path) + _REPLAY_SECONDS
        replaying, last = bool(parent_id), (0, 0, 0, 0)
        for time, model, totals in _totals(path):
            replaying = replaying and (totals in inherited if parent else time <= forked_at)
            before = last if totals[0] >= last[0] else (0, 0, 0, 0)
            sent, output, read, written = (max(now - then, 0) for now, then in zip(totals, before))
            last = totals
            if not replaying:
                yield Usage(session, time, model, sent, output, read, written)


def _totals(path: Path) -> Iterator[tuple[float, str | None, tuple[int, int, int, int]]]:
    model = None
    for line in lines(path, b'"turn_context"', b'"total_token_usage"'):
        model = lookup(line, "payload.model") or model
        used = lookup(line, "payload.info.total_token_usage")
        if used:
            sent, output, read, written = counts(
                used, "input_tokens", "output_tokens", "cached_input_tokens", "cache_write_input_tokens"
            )
            yield seconds(line.get("timestamp"), path), model, (sent, output, read, written)
