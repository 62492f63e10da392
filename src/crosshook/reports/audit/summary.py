"""Sums up any number of records in one pass, in bounded memory."""

import math
from collections import Counter, deque
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from crosshook.reports.audit.filters import rules_named
from crosshook.reports.audit.reading import Record

MAX_KEYS = 50_000  # past this many sessions, files or rules, the least are dropped
MAX_MARKS = 40
OPEN_SESSIONS, MAX_CALLS = 60, 200  # how many sessions keep their calls, and how many each
BLOCKED, FEEDBACK, OBSERVED = "blocked", "feedback", "observed"
_BUCKETS_PER_DOUBLING = 8
_LONGEST_REASON = 120
_STOPPING = ("deny", "escalate", "transform")
_AFTERWARDS = ("post_tool", "tool_failure", "stop", "subagent_stop")


@dataclass(slots=True)
class Session:
    agent: str
    id: str
    first: str
    last: str
    calls: int = 0
    denials: int = 0
    denied_at: list[str] = field(default_factory=list)


@dataclass(slots=True)
class Denials:
    """`effect` is BLOCKED, FEEDBACK or OBSERVED. `latest` is one record, as an example."""

    effect: str
    hook: str
    rule: str
    count: int
    latest: Record


class Latency:
    """A histogram of milliseconds, whose percentiles are right to within 5%."""

    def __init__(self) -> None:
        self.buckets: Counter[int] = Counter()
        self.longest = 0.0
        self.failures = 0

    def add(self, milliseconds: float) -> None:
        self.buckets[round(math.log2(milliseconds + 1e-3) * _BUCKETS_PER_DOUBLING)] += 1
        self.longest = max(self.longest, milliseconds)

    def percentile(self, share: float) -> float:
        wanted = share * self.buckets.total()
        for bucket, count in sorted(self.buckets.items()):
            wanted -= count
            if wanted <= 0:
                return min(2 ** (bucket / _BUCKETS_PER_DOUBLING), self.longest)
        return self.longest


def effect_of(record: Record) -> str | None:
    """A deny after a call, or at the end of a turn, stops nothing: it gives the model something to act on."""
    if record.get("outcome") != "deny":
        return None
    return FEEDBACK if record.get("event") in _AFTERWARDS else BLOCKED


def _rules_of(hook: dict[str, Any]) -> list[str]:
    """Those that its evidence names, or else its reason."""
    if "failure" in hook:
        return ["(broken)"]
    if named := rules_named(hook):
        return named
    line = str(hook.get("reason") or "-").partition("\n")[0]
    return [line if len(line) <= _LONGEST_REASON else line[:_LONGEST_REASON].rsplit(" ", 1)[0] + " ..."]


class Summary:
    def __init__(self, records: Iterable[Record]) -> None:
        self.records = self.calls = self.denied = self.feedback = self.observed = self.session_count = 0
        self.latest_calls: dict[tuple[str, str], deque[Record]] = {}  # the session that was last active comes last
        self.sessions: dict[tuple[Any, Any], Session] = {}
        self.denials: dict[tuple[str, str, str], Denials] = {}
        self.changed: Counter[str] = Counter()
        self.read: Counter[str] = Counter()
        self.latency: dict[str, Latency] = {}
        for record in records:
            self._add(record)
            if not self.records % MAX_KEYS:
                self._drop_the_least()

    def _add(self, record: Record) -> None:
        self.records += 1
        time, key = record.get("time") or "", (record.get("agent"), record.get("session"))
        session = self.sessions.get(key)
        if session is None:
            session = self.sessions[key] = Session(str(key[0]), str(key[1] or "-"), time, time)
            self.session_count += 1
        session.last = time
        effect = effect_of(record)
        denied = effect == BLOCKED
        self.feedback += effect == FEEDBACK
        self.observed += record.get("would") in _STOPPING
        if effect or record.get("event") == "pre_tool":
            self._keep(session, record)
        if denied:
            self.denied += 1
            session.denials += 1
            if session.denials <= MAX_MARKS:
                session.denied_at.append(time)
        if record.get("event") == "pre_tool":
            self.calls += 1
            session.calls += 1
            touched = self.read if record.get("kind") in ("read", "search") else self.changed
            for path in () if denied else record.get("paths") or ():
                touched[path] += 1
        for hook in record.get("hooks") or ():
            self._add_hook(hook, record, effect)

    def _keep(self, session: Session, record: Record) -> None:
        key = (session.agent, session.id)
        calls = self.latest_calls[key] = self.latest_calls.pop(key, deque(maxlen=MAX_CALLS))
        calls.append(record)
        if len(self.latest_calls) > OPEN_SESSIONS:
            del self.latest_calls[next(iter(self.latest_calls))]

    def _add_hook(self, hook: dict[str, Any], record: Record, effect: str | None) -> None:
        name = hook["name"]
        latency = self.latency.get(name) or self.latency.setdefault(name, Latency())
        latency.add(hook.get("ms") or 0.0)
        broke = "failure" in hook
        latency.failures += broke
        if hook.get("would") in _STOPPING:
            effect = OBSERVED
        elif not effect or not (broke or hook.get("outcome") in _STOPPING):
            return
        for rule in _rules_of(hook):
            group = self.denials.setdefault((effect, name, rule), Denials(effect, name, rule, 0, {}))
            group.count += 1
            group.latest = {key: str(record.get(key) or "")[:200] for key in ("command", "tool", "event")}
            group.latest["path"] = str((record.get("paths") or [""])[0])[:200]

    def _drop_the_least(self) -> None:
        if len(self.sessions) > MAX_KEYS:
            self.sessions = dict(sorted(self.sessions.items(), key=lambda item: item[1].last)[-MAX_KEYS // 2 :])
        if len(self.denials) > MAX_KEYS // 5:
            self.denials = dict(sorted(self.denials.items(), key=lambda item: item[1].count)[-MAX_KEYS // 10 :])
        self.changed, self.read = (
            Counter(dict(counts.most_common(MAX_KEYS // 2))) if len(counts) > MAX_KEYS else counts
            for counts in (self.changed, self.read)
        )
