"""Sums up any number of records in one pass, in bounded memory."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from crosshook.audit.reading import Record

MAX_KEYS = 50_000  # past this many sessions, files or rules, the least are dropped
MAX_MARKS = 40
_BUCKETS_PER_DOUBLING = 8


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
    """`latest` is one record, as an example."""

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


class Summary:
    def __init__(self, records: Iterable[Record]) -> None:
        self.records = self.calls = self.denied = self.session_count = 0
        self.sessions: dict[tuple[Any, Any], Session] = {}
        self.denials: dict[tuple[str, str], Denials] = {}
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
        denied = record.get("outcome") == "deny"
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
            self._add_hook(hook, record, denied)

    def _add_hook(self, hook: dict[str, Any], record: Record, denied: bool) -> None:
        name = hook["name"]
        latency = self.latency.get(name) or self.latency.setdefault(name, Latency())
        latency.add(hook.get("ms") or 0.0)
        broke = "failure" in hook
        latency.failures += broke
        if denied and (broke or hook.get("outcome") in ("deny", "escalate", "transform")):
            evidence = hook.get("evidence")
            named = evidence.get("rule") if isinstance(evidence, dict) else None
            rule = "(broken)" if broke else str(named or hook.get("reason") or "-").partition("\n")[0][:120]
            group = self.denials.setdefault((name, rule), Denials(name, rule, 0, {}))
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
