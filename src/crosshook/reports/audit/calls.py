"""Puts together the record from before a tool call and that from after it."""

import time
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from crosshook.reports.audit.reading import Record
from crosshook.runtime.decision import DENY, ESCALATE, TRANSFORM
from crosshook.runtime.event import POST_TOOL, PRE_TOOL, PROMPT_SUBMIT, SESSION_END, STOP, TOOL_FAILURE

ENDINGS = (POST_TOOL, TOOL_FAILURE)
NOT_RUN, WAITING, NO_RESULT, OK, RAN, FAILED = "not run", "waiting", "unknown", "ok", "ran", "failed"
_TURN_ENDS = (STOP, SESSION_END, PROMPT_SUBMIT)
_CALLS_A_SESSION, _SESSIONS = 100, 2000  # how many can still be given their end
_HELD_BACK = 5000


@dataclass(slots=True, eq=False)
class Call:
    """A tool call, or any other event by itself. `first` is from after the call only if nothing else was logged."""

    first: Record
    end: Record | None = None
    is_over: bool = False  # no end is to be expected any more

    @property
    def records(self) -> list[Record]:
        return [self.first] if self.end is None or self.end is self.first else [self.first, self.end]

    @property
    def is_of_a_tool(self) -> bool:
        return self.end is not None or self.first.get("event") == PRE_TOOL

    @property
    def result(self) -> str | None:
        """Whether it ran, and how it ended. An agent may report a call that it refused as one that failed."""
        verdict = self.first.get("outcome") if self.first.get("event") == PRE_TOOL else None
        if self.end is None:
            unanswered = NOT_RUN if self.is_over else WAITING
            return verdict and {DENY: NOT_RUN, ESCALATE: unanswered}.get(verdict, NO_RESULT)
        code, has_failed = self.end.get("exit_code"), self.end["event"] == TOOL_FAILURE
        if verdict == DENY and code is None and not self.changed:
            return NOT_RUN
        if code or has_failed:
            return f"exit {code}" if code else FAILED
        return RAN if code is None and self.end.get("kind") == "shell" else OK

    @property
    def changed(self) -> int | None:
        """How many files it really changed, where undo has looked."""
        return self.end.get("changed") if self.end else None


class Pairing:
    """Takes records in the order of their times, and holds a bounded number."""

    def __init__(self) -> None:
        self._turns: dict[tuple[Any, ...], deque[Call]] = {}  # the session that was last active comes last

    def add(self, record: Record) -> Call | None:
        """The call that this record begins. None if it ends an earlier one, which is then changed in place."""
        event, key = record.get("event"), session_of(record)
        if event in _TURN_ENDS:
            for call in self._turns.get(key, ()):
                call.is_over = True
        if event != PRE_TOOL and event not in ENDINGS:
            return Call(record, is_over=True)
        calls = self._turns[key] = self._turns.pop(key) if key in self._turns else deque(maxlen=_CALLS_A_SESSION)
        if len(self._turns) > _SESSIONS:
            del self._turns[next(iter(self._turns))]
        if event == PRE_TOOL:
            calls.append(Call(record))
        elif begun := _ended_by(record, calls):
            begun.end, begun.is_over = begun.end or record, True
            return None
        else:
            calls.append(Call(record, record, is_over=True))
        return calls[-1]

    def released(self, call: Call) -> Call:
        """For one that is shown as it stands. If its end still comes, that is given as a call of its own."""
        calls = self._turns.get(session_of(call.first))
        if call.end is None and calls and call in calls:
            calls.remove(call)
        return call


def session_of(record: Record) -> tuple[Any, ...]:
    """Where an agent gives no id, all that it did in one repo."""
    return record.get("agent"), record.get("session") or record.get("repo"), record.get("host"), record.get("user")


def _ended_by(end: Record, calls: deque[Call]) -> Call | None:
    """By its id, or else by its words, or else by its tool, since a rewrite gives it other words."""
    named, unnamed = end.get("call"), []
    for call in reversed(calls):
        if named and call.first.get("call") == named:
            return call
        if not (named and call.first.get("call")) and not call.is_over and call.first.get("tool") == end.get("tool"):
            unnamed.append(call)
    unnamed.sort(key=lambda call: call.first.get("outcome") == DENY)
    alike = (call for call in unnamed if _words(call.first) == _words(end))
    rewritten = (call for call in unnamed if call.first.get("outcome") == TRANSFORM)
    return next(alike, None) or next(rewritten, None)


def _words(record: Record) -> object:
    return record.get("command") or record.get("paths") or record.get("url")


class Calls:
    """Gives calls in the order in which they began. One is held back until it has ended, or very many others began."""

    def __init__(self) -> None:
        self._pairing = Pairing()
        self._held: deque[tuple[float, Call]] = deque()

    def of(self, records: Iterable[Record], patience: float = 0) -> Iterator[Call]:
        """Those that have been open for less than `patience` seconds wait for the next records."""
        held = self._held
        for record in records:
            if call := self._pairing.add(record):
                held.append((time.monotonic(), call))
            while held and (held[0][1].is_over or len(held) > _HELD_BACK):
                yield self._pairing.released(held.popleft()[1])
        while held and (held[0][1].is_over or time.monotonic() - held[0][0] >= patience):
            yield self._pairing.released(held.popleft()[1])
