"""Sums up any number of records in one pass, in bounded memory."""

import math
from collections import Counter, deque
from collections.abc import Iterable
from contextlib import closing
from dataclasses import dataclass
from typing import Any

from crosshook.reports.audit.calls import ENDINGS, session_of
from crosshook.reports.audit.filters import BROKEN, rules_named
from crosshook.reports.audit.naming import machine_of, repo_name
from crosshook.reports.audit.reading import Record
from crosshook.reports.audit.sessions import Key, Session, Shelf

MAX_KEYS = 50_000  # past this many files or rules, the least are dropped
MAX_SESSIONS = 2000  # past this many, the longest idle go to the shelf
MAX_MARKS = 40
RECORDS_A_STORY, RECORDS_KEPT = 5000, 15_000  # for one session, and for all. Most calls have two
BLOCKED, ASKED, FEEDBACK, OBSERVED = "blocked", "asked", "feedback", "observed"
_BUCKETS_PER_DOUBLING = 8
_LONGEST_REASON = 120
_STOPPING = ("deny", "escalate", "transform")
_READING = ("read", "search")
_AFTERWARDS = ("post_tool", "tool_failure", "stop", "subagent_stop")


@dataclass(slots=True)
class Denials:
    """`effect` is BLOCKED, ASKED, FEEDBACK or OBSERVED. `latest` is one record, as an example."""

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
        return ASKED if record.get("outcome") == "escalate" else None
    return FEEDBACK if record.get("event") in _AFTERWARDS else BLOCKED


def _rules_of(hook: dict[str, Any]) -> list[str]:
    """Those that its evidence names, or else its reason."""
    if "failure" in hook:
        return [BROKEN]
    if named := rules_named(hook):
        return named
    line = str(hook.get("reason") or "-").partition("\n")[0]
    return [line if len(line) <= _LONGEST_REASON else line[:_LONGEST_REASON].rsplit(" ", 1)[0] + " ..."]


def _changed_by(end: Record) -> Iterable[str]:
    """What undo saw. Failing that, what a call that went well had named."""
    if end.get("changed") is not None:
        return end.get("changed_paths") or ()
    went_well = end["event"] == "post_tool" and not end.get("exit_code")
    return end.get("paths") or () if went_well and end.get("kind") not in _READING else ()


class Summary:
    def __init__(self, records: Iterable[Record]) -> None:
        self.records = self.calls = self.denied = self.asked = self.feedback = self.observed = self.session_count = 0
        self.latest: dict[Session, deque[Record]] = {}  # the session that was last active comes last
        self._kept = 0
        self.sessions: dict[Key, Session] = {}
        self.denials: dict[tuple[str, str, str], Denials] = {}
        self.changed: Counter[str] = Counter()
        self.read: Counter[str] = Counter()
        self.latency: dict[str, Latency] = {}
        self._shelf = Shelf()
        with closing(self._shelf):
            for record in records:
                self._add(record)
                if len(self.sessions) > MAX_SESSIONS:
                    self._shelve_the_idle()
                if not self.records % MAX_KEYS:
                    self._drop_the_least()

    def _add(self, record: Record) -> None:
        self.records += 1
        event = record.get("event")
        if event == "grant":  # a person's doing, in no session
            return
        time, key = record.get("time") or "", session_of(record)
        session = self.sessions.get(key)
        if session is None and (session := self._shelf.get(key)):
            self.sessions[key] = session
        if session is None:
            named = str(record.get("agent")), str(record.get("session") or "-")
            place = machine_of(record), repo_name(record.get("repo") or "")
            session = self.sessions[key] = Session(*named, time, time, *place)
            self.session_count += 1
        session.last = time = time or session.last
        session.first = session.first or time
        effect = effect_of(record)
        denied = effect == BLOCKED
        self.feedback += effect == FEEDBACK
        self.observed += record.get("would") in _STOPPING
        self.asked += effect == ASKED
        session.asks += effect == ASKED
        self._keep(session, record)
        if denied:
            self.denied += 1
            session.refused = record.get("call") or record.get("paths")
            session.denials += 1
            if time and session.denials <= MAX_MARKS:
                session.denied_at.append(time)
        if event == "pre_tool":
            self.calls += 1
            session.calls += 1
            session.refused = session.refused if denied or record.get("call") else None
            for path in record.get("paths") or () if not effect and record.get("kind") in _READING else ():
                self.read[path] += 1
        elif event in ENDINGS and (
            record.get("changed") or session.refused != (record.get("call") or record.get("paths"))
        ):
            for path in _changed_by(record):
                self.changed[path] += 1
        for hook in record.get("hooks") or ():
            self._add_hook(hook, record, effect)

    def _keep(self, session: Session, record: Record) -> None:
        kept = self.latest.pop(session) if session in self.latest else deque(maxlen=RECORDS_A_STORY)
        self.latest[session] = kept
        self._kept += len(kept) < RECORDS_A_STORY
        kept.append(record)
        if self._kept > RECORDS_KEPT:
            self._kept -= len(self.latest.pop(next(iter(self.latest))))

    def _add_hook(self, hook: dict[str, Any], record: Record, effect: str | None) -> None:
        name = hook["name"]
        latency = self.latency.get(name) or self.latency.setdefault(name, Latency())
        latency.add(hook.get("ms") or 0.0)
        broke = "failure" in hook
        latency.failures += broke
        if hook.get("would") in _STOPPING:
            effect = OBSERVED
        elif not effect or not ((broke and effect != ASKED) or hook.get("outcome") in _STOPPING):
            return
        for rule in _rules_of(hook):
            group = self.denials.setdefault((effect, name, rule), Denials(effect, name, rule, 0, {}))
            group.count += 1
            group.latest = {key: record.get(key) for key in ("command", "url", "tool", "event")}
            group.latest["paths"] = (record.get("paths") or [])[:1]

    def _shelve_the_idle(self) -> None:
        idle = sorted(self.sessions.items(), key=lambda item: item[1].last)[: MAX_SESSIONS // 2]
        self._shelf.put(idle)
        for key, session in idle:
            del self.sessions[key]
            self._kept -= len(self.latest.pop(session, ()))

    def _drop_the_least(self) -> None:
        if len(self.denials) > MAX_KEYS // 5:
            self.denials = dict(sorted(self.denials.items(), key=lambda item: item[1].count)[-MAX_KEYS // 10 :])
        self.changed, self.read = (
            Counter(dict(counts.most_common(MAX_KEYS // 2))) if len(counts) > MAX_KEYS else counts
            for counts in (self.changed, self.read)
        )
