"""A repo's past sessions, and their calls as a hook would have been sent them."""

import math
from collections.abc import Iterator
from datetime import datetime
from typing import NamedTuple

from crosshook.adapters.registry import Agent, every_agent
from crosshook.reports.audit.filters import Filter
from crosshook.runtime.codec.call import Call
from crosshook.runtime.event import PRE_TOOL
from crosshook.runtime.store.worktrees import checkouts
from crosshook.runtime.transcripts import PastCall, Query, Transcript, written_at

_LAST_SECOND = 253402300799  # Of the year 9999.


class History(NamedTuple):
    """One transcript, with those that begin as it does: forking or resuming a session copies its earlier calls."""

    agent: Agent
    began: float
    transcripts: list[Transcript]


def readable_agents() -> list[Agent]:
    return [agent for agent in every_agent() if (agent.folder / "transcripts.py").exists()]


def histories(root: str, wanted: Filter) -> list[History]:
    found: dict[object, History] = {}
    since, worktrees = _since(wanted), checkouts(root)[1:]
    for agent in readable_agents():
        reader = agent.code("transcripts") if not wanted.agents or agent.id in wanted.agents else None
        for transcript in reader.transcripts(Query(root, worktrees=worktrees)) if reader else ():
            is_named = not wanted.sessions or transcript.session.startswith(wanted.sessions)
            # A database's own file may be older than its rows.
            is_recent = transcript.key is not None or written_at(transcript.path) >= since
            if is_named and is_recent and (first := next(_past_calls(agent, transcript), None)):
                origin = (first.id, first.time) if first.id and transcript.key is None else transcript
                found.setdefault((agent.id, origin), History(agent, first.time, [])).transcripts.append(transcript)
    return sorted(found.values(), key=lambda history: history.began)


def calls_in(history: History, wanted: Filter) -> Iterator[tuple[float, Call]]:
    """Each call once, with the time when it was made."""
    since, seen = _since(wanted), set()
    for transcript in history.transcripts:
        for past in _past_calls(history.agent, transcript):
            if len(history.transcripts) > 1:
                if (past.id, past.time) in seen:
                    continue
                seen.add((past.id, past.time))
            if past.time >= since:
                yield past.time, _as_call(history.agent, transcript, past)


def _since(wanted: Filter) -> float:
    return datetime.fromisoformat(wanted.since).timestamp() if wanted.since else -math.inf


def _past_calls(agent: Agent, transcript: Transcript) -> Iterator[PastCall]:
    """A transcript is another program's file, so no field of it is taken on trust."""
    reader = agent.code("transcripts")
    for past in reader.calls(transcript) if reader else ():
        if past.tool and isinstance(past.tool, str):
            is_a_time = isinstance(past.time, int | float) and 0 <= past.time <= _LAST_SECOND
            yield past._replace(
                id=None if past.id is None else str(past.id),
                time=past.time if is_a_time else written_at(transcript.path),
                cwd=past.cwd if past.cwd and isinstance(past.cwd, str) else transcript.cwd,
            )


def _as_call(agent: Agent, transcript: Transcript, past: PastCall) -> Call:
    spoken = agent.dialect
    known = {
        "tool": past.tool,
        "input": past.arguments,
        "tool_use_id": past.id,
        "session_id": transcript.session,
        "transcript_path": None if transcript.key else str(transcript.path),
        "cwd": past.cwd,
        **(past.mcp or {}),
    }
    return Call(spoken, dict(spoken.data.get("envelope", {})), spoken.natives(PRE_TOOL)[0], known)
