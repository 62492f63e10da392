"""The shape of what the store holds. Import this under `TYPE_CHECKING` only."""

from __future__ import annotations

from typing import Any, TypedDict

Rows = dict[str, list[Any]]  # by name: a stamp, which is None if the file must be read again, and its version
Found = dict[str, tuple["str | None", "str | None"]]  # by path: the version before, and the version now


class Step(TypedDict):
    id: int
    time: float
    agent: str  # empty for an undo
    session: str
    turn: int
    call: str  # in a few redacted words
    doubts: list[str]  # why it is uncertain
    undoes: list[int]


class _ForTheLog(TypedDict, total=False):
    spelt: dict[str, list[str]]  # `Event.paths` by the command's checksum, so that its end need not parse it again


class OpenCall(_ForTheLog):
    step: Step  # with the id 0 until it has changed something
    thread: str  # the session, or a subagent of it
    is_whole: bool  # it may change any file
    named: list[str]  # from the root
    outside: dict[str, str | None]
    head: str
    moves: int  # how long the record of HEAD's moves was
    by_git: bool  # nothing else in it writes
    allowed: bool  # a person has let it through


class Session(TypedDict, total=False):
    seen: float
    turn: int
    in_a_turn: bool
    agent: str
    background: int  # the last turn in which it started something that outlives its call
    rest: int  # the step for what this turn has changed between its calls
    unheard: dict[str, OpenCall]  # closed, though they may still be running
    batch_over: bool  # a call has ended since the last of those began
    last: list[Any]  # the key and the step of the call that ended last
    news: list[str]  # for the model


class Repo(TypedDict):
    number: int  # of its copy
    stamp: str
    born: int
    mode: int
    whole: bool  # its objects are in the copy


class _EveryNote(TypedDict):
    root: str
    calls: dict[str, OpenCall]
    sessions: dict[str, Session]
    repos: dict[str, Repo]  # by the path of the git folder
    bytes: int
    tidied: float


class Notes(_EveryNote, total=False):
    used: float
    table: dict[str, Any]  # [undo], as the last hook had it
    secret_paths: list[str]  # the same for those of the guard, which get no diff
    coverage: str  # a stamp of what decides which folders are left out
    entries: int  # at the last whole scan
    watched: list[Any]  # in a large project: the patterns under `on_change`, and the paths to scan for them
    repos_made: int
