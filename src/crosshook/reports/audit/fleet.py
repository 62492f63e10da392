"""Who runs which agent under which revision of each pack, who has gone quiet, and who has got round a stop."""

import json
import sys
from collections import defaultdict
from dataclasses import asdict, dataclass, field
from functools import lru_cache
from typing import Any, NamedTuple

from crosshook.config.pack_versions import is_a_commit_id, version_of
from crosshook.reports.audit.filters import moment
from crosshook.reports.audit.naming import machine_of, repo_name, revision
from crosshook.reports.audit.reading import Record
from crosshook.runtime.event import PRE_TOOL

_SILENT_AFTER = "7d"
CURRENT, BEHIND, OBSERVING, WITHOUT, UNKNOWN = "in force", "behind", "only observing", "without it", "not known"
UNTAGGED = "on no version tag"  # where others are, so that the two cannot be compared
PARTLY_SKIPPED, ALL_SKIPPED, EDITED = "partly skipped", "all skipped", "pin edited"
MAX_SEATS = 50_000  # throwaway machines, as in CI, have no end. Past this many, those longest unheard are dropped
_shared_packs = lru_cache(maxsize=1024)(json.loads)  # thousands of seats have the same few


class _Rank(NamedTuple):
    """Only those of one series, or of one branch, can be behind each other."""

    is_a_version: bool
    series: tuple[Any, ...]
    version: tuple[Any, ...]
    first_seen: str  # a log does not say which of two commits is the later, but when each turned up


@dataclass(slots=True)
class Seat:
    """One agent in one repo on one machine, as its latest record has it."""

    machine: str
    repo: str
    agent: str
    last: str = ""
    agent_version: str | None = None
    release: str | None = None
    packs: dict[str, dict[str, str]] | None = None  # None for a release that did not say


@dataclass
class Standing:
    """The seats that have one revision of a pack, or none."""

    pack: str
    revision: str
    state: str
    seats: list[Seat] = field(default_factory=list)


@dataclass(slots=True)
class Overrides:
    machine: str
    repo: str
    paused_calls: int = 0
    grants_given: int = 0
    calls_let_through: int = 0
    last: str = ""
    latest_call: str = ""


class Fleet:
    """Takes records oldest first. Those from before `since` tell only when a machine was last heard."""

    def __init__(self, since: str = "") -> None:
        self._since = since
        self.seats: dict[tuple[str, str, str], Seat] = {}
        self.heard: dict[str, str] = {}
        self.overrides: dict[tuple[str, str], Overrides] = {}
        self._first_seen: dict[tuple[str, str], str] = {}  # by pack and revision
        self._unnamed: dict[tuple[str | None, str], tuple[str, str, str]] = {}  # by log and agent

    def add(self, record: Record) -> None:
        machine, time = sys.intern(machine_of(record)), record.get("time", "")
        if "host" in record:
            self.heard[machine] = time
        self._drop_the_longest_unheard()
        if time < self._since:
            return
        repo = repo_name(record.get("repo") or "")
        if record.get("agent"):
            self._add_seat((machine, repo, sys.intern(record["agent"])), record, time)
        if record.get("paused") or record.get("grant"):
            self._add_override(self.overrides.setdefault((machine, repo), Overrides(machine, repo)), record)

    def _add_seat(self, key: tuple[str, str, str], record: Record, time: str) -> None:
        seat = self.seats.get(key) or self.seats.setdefault(key, Seat(*key))
        if "host" not in record:
            self._unnamed[record.get("from"), key[2]] = key
        elif self._unnamed and (earlier := self._unnamed.pop((record.get("from"), key[2]), None)):
            self.seats.pop(earlier, None)  # the same seat, from before its release was upgraded
        if record.get("packs") != seat.packs:
            seat.packs = _shared_packs(json.dumps(record.get("packs")))
            for name, pack in (seat.packs or {}).items():
                self._first_seen.setdefault((name, revision(pack)), time)
        seat.last, seat.release = time, record.get("release")
        seat.agent_version = record.get("agent_version") or seat.agent_version

    def _drop_the_longest_unheard(self) -> None:
        if len(self.overrides) > MAX_SEATS:
            self.overrides = dict(sorted(self.overrides.items(), key=lambda item: item[1].last)[-MAX_SEATS // 2 :])
        if len(self.seats) > MAX_SEATS:
            self.seats = dict(sorted(self.seats.items(), key=lambda item: item[1].last)[-MAX_SEATS // 2 :])
        if len(self.heard) > MAX_SEATS:
            self.heard = dict(sorted(self.heard.items(), key=lambda item: item[1])[-MAX_SEATS // 2 :])

    def _add_override(self, found: Overrides, record: Record) -> None:
        is_a_call = record.get("event") == PRE_TOOL
        is_given = record.get("grant") and not is_a_call and not str(record.get("reason")).startswith("revoked")
        found.paused_calls += bool(is_a_call and record.get("paused"))
        found.calls_let_through += bool(is_a_call and record.get("grant"))
        found.grants_given += bool(is_given)
        found.last = record.get("time", "")
        found.latest_call = record.get("command") or " ".join(record.get("paths") or ()) or found.latest_call

    def standings(self) -> list[Standing]:
        """For each pack, the newest revision first. Every seat is in one of each pack's."""
        seats, found = sorted(self.seats.values(), key=lambda seat: (seat.machine, seat.agent, seat.repo)), []
        for name in sorted({name for seat in seats for name in seat.packs or ()}):
            held = [seat.packs[name] for seat in seats if seat.packs and name in seat.packs]
            ranks = {revision(pack): self._rank(name, pack) for pack in held if "edited" not in pack}
            groups = defaultdict(list)
            for seat in seats:
                groups[_state(seat, name, ranks)].append(seat)
            order = sorted(groups, key=lambda each: (ranks.get(each[0], ()), each[1] == CURRENT, each[1]), reverse=True)
            found += [Standing(name, *each, groups[each]) for each in order]
        return found

    def setups(self) -> list[list[Seat]]:
        """The seats of one agent on one machine that have the same release and packs."""
        groups = defaultdict(list)
        for seat in sorted(self.seats.values(), key=lambda seat: (seat.machine, seat.agent, seat.repo)):
            groups[seat.machine, seat.agent, seat.release, repr(seat.packs)].append(seat)
        return list(groups.values())

    def _rank(self, name: str, pack: dict[str, str]) -> _Rank:
        rev = pack.get("rev", "")[:200]
        version = version_of(rev)
        series = version.series if version else ("" if is_a_commit_id(rev) else rev,)
        return _Rank(bool(version), series, version or (), self._first_seen.get((name, revision(pack)), ""))

    def silent(self) -> list[tuple[str, str]]:
        """Each machine that has not been heard for a week, and when it last was; the longest unheard first."""
        since = moment(_SILENT_AFTER)
        return sorted(((each, last) for each, last in self.heard.items() if last < since), key=lambda pair: pair[1])

    def facts(self) -> dict[str, Any]:
        """For scripts. A seat's `states` say, for each pack, whether it is in force there."""
        states: dict[int, dict[str, str]] = defaultdict(dict)
        for standing in self.standings():
            for seat in standing.seats:
                states[id(seat)][standing.pack] = standing.state
        return {
            "seats": [_fields(seat) | {"states": states[id(seat)]} for seats in self.setups() for seat in seats],
            "silent": [{"machine": machine, "last": last} for machine, last in self.silent()],
            "overrides": list(map(asdict, self.overrides.values())),
        }


def _fields(seat: Seat) -> dict[str, Any]:
    """`asdict` would copy its packs."""
    return {name: getattr(seat, name) for name in seat.__slots__}


def _state(seat: Seat, name: str, ranks: dict[str, _Rank]) -> tuple[str, str]:
    if seat.packs is None or name not in seat.packs:
        return "", UNKNOWN if seat.packs is None else WITHOUT
    pack = seat.packs[name]
    held = revision(pack)
    if "mode" in pack:
        return held, ALL_SKIPPED if pack["mode"] == "skipped" else OBSERVING
    if "edited" in pack:
        return held, EDITED
    own = ranks[held]
    if any(each > own for each in ranks.values() if each.series == own.series):
        return held, BEHIND
    if "skipped" in pack:
        return held, PARTLY_SKIPPED
    return held, UNTAGGED if not own.is_a_version and max(ranks.values()).is_a_version else CURRENT
