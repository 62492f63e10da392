"""The shape of the files in the state folder. The runtime imports this under `TYPE_CHECKING` only."""

from __future__ import annotations

from typing import Any, TypedDict


class StoppingHook(TypedDict):
    hook: str
    builtin: str | None
    outcome: str  # what it said, or "broken"
    reason: str
    evidence: dict[str, Any]


class Stop(TypedDict):
    version: int
    id: str
    time: float
    scope: str  # project, user, bound or plugin
    base: str  # the folder of that scope's crosshook.toml
    root: str
    agent: str
    session: str | None
    process: int | None  # the agent's, where it could be found
    fingerprint: str
    call: str  # in a few redacted words
    liftable: bool
    objections: list[StoppingHook]


class Grant(TypedDict):
    version: int
    id: str
    time: float
    expires: float | None
    once: bool
    by: str  # command or reply
    nonce: str  # tells this grant's marks from those of an earlier one
    fingerprint: str
    root: str
    call: str


class Walls(TypedDict):
    places: dict[str, str]  # open, outside, kept, ours, hidden or listed; the deepest counts
    then: str  # what a person does once they have changed the table
