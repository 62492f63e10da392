"""Tokens and money, from the agents' own records. What is not known is None, never zero."""

from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import lru_cache
from typing import Any

from crosshook.config import Scope, load
from crosshook.reports.audit.filters import Filter
from crosshook.reports.audit.places import Place
from crosshook.reports.audit.reading import Position, Record
from crosshook.runtime.builtins import budget
from crosshook.runtime.builtins.budget import is_underpriced
from crosshook.runtime.codec.dialect import agent_ids
from crosshook.runtime.errors import CrosshookError
from crosshook.runtime.store.worktrees import checkouts
from crosshook.runtime.transcripts import Query, Usage, usage_of

GROUPS = ("agent", "model", "session", "day")
_COUNTS = ("input", "cache_read", "cache_write", "output")
_MAX_SESSIONS = 100_000
_RATES = ("input", "output", "cache_read", "cache_write", "cache_write_1h")
_STEADY_SECONDS = 1800  # Some makers charge less at night, from a full or a half hour.


@dataclass(slots=True)
class Spend:
    """The cache counts are parts of `input`. `partial` says that some of this row's tokens or prices are unknown."""

    agent: str | None = None
    model: str | None = None
    session: str | None = None
    day: str | None = None  # in UTC
    input: int | None = None
    cache_read: int | None = None
    cache_write: int | None = None
    output: int | None = None
    dollars: float | None = None
    partial: bool = False
    repo: str | None = None

    @property
    def tokens(self) -> int | None:
        return None if self.input is None else self.input + (self.output or 0)


class Sessions:
    """What the audit log knows: where transcripts lie, and that a session took place even if it left no usage."""

    def __init__(self) -> None:
        self.days: dict[tuple[Any, Any], str] = {}
        self.transcripts: dict[str, set[str]] = {}

    def noting(self, records: Iterable[Record]) -> Iterator[Record]:
        for record in records:
            key = record.get("agent"), record.get("session")
            if key[0] and key not in self.days and len(self.days) < _MAX_SESSIONS:
                self.days[key] = str(record.get("time"))[:10]
            if record.get("transcript") and key in self.days:
                self.transcripts.setdefault(record["agent"], set()).add(record["transcript"])
            yield record


def spending(scope: Scope, wanted: Filter | None = None, logged: Sessions | None = None) -> list[Spend]:
    """One row for each agent, model, session and day."""
    return _spending(str(scope.root), _own_prices(scope), wanted or Filter(), logged or Sessions())


def spending_in(places: Iterable[Place], wanted: Filter, warn: Callable[[str], None]) -> list[Spend]:
    """The same for many repos. A session counts once: in the innermost of those that it ran in."""
    rows: dict[tuple[str | None, str | None], list[Spend]] = {}
    for place in sorted(places, key=lambda place: -len(place.root.parts if place.root else ())):
        logged = Sessions()
        deque(logged.noting(filter(wanted.picks, place.log.starting_at(Position()).records())), 0)
        try:
            prices = _own_prices(Scope(place.root)) if place.root else {}
        except CrosshookError as error:
            prices = {}
            warn(f"The prices of {place.name} are left out: {error}")
        found = defaultdict(list)
        for row in _spending(str(place.root or place.log.folder), prices, wanted, logged):
            found[row.agent, row.session].append(replace(row, repo=place.name))
        rows |= {key: own for key, own in found.items() if key not in rows or rows[key][0].tokens is None}
    return [row for own in rows.values() for row in own]


def _own_prices(scope: Scope) -> dict[str, Any]:
    prices: dict[str, Any] = load(scope).data.get("budget", {}).get("prices", {})
    return prices


def _spending(project: str, own_prices: dict[str, Any], wanted: Filter, logged: Sessions) -> list[Spend]:
    root, *worktrees = checkouts(project)
    rows: list[Spend] = []
    for agent in wanted.agents or agent_ids():
        found = usage_of(agent, Query(root, None, logged.transcripts.get(agent, frozenset()), worktrees))
        rows += grouped((_spend(agent, usage, own_prices) for usage in found if _picks(wanted, usage)), GROUPS)
    counted = {(row.agent, row.session) for row in rows}
    silent = ((key, day) for key, day in logged.days.items() if key not in counted)
    return rows + [Spend(agent, None, session, day, partial=True) for (agent, session), day in silent]


def grouped(rows: Iterable[Spend], by: Sequence[str]) -> list[Spend]:
    groups: dict[tuple[Any, ...], Spend] = {}
    for row in rows:
        key = tuple(getattr(row, name) for name in by)
        group = groups.get(key) or groups.setdefault(key, Spend(**dict(zip(by, key, strict=True))))
        group.partial |= row.partial
        for name in (*_COUNTS, "dollars"):
            if getattr(row, name) is not None:
                setattr(group, name, (getattr(group, name) or 0) + getattr(row, name))
    return [groups[key] for key in sorted(groups, key=str)]


def _picks(wanted: Filter, usage: Usage) -> bool:
    recent = not wanted.since or usage.time >= datetime.fromisoformat(wanted.since).timestamp()
    return recent and (not wanted.sessions or usage.session.startswith(wanted.sessions))


def _spend(agent: str, usage: Usage, own_prices: dict[str, Any]) -> Spend:
    cost = dollars(usage, own_prices)
    day = f"{datetime.fromtimestamp(usage.time, UTC):%Y-%m-%d}"
    used = (usage.input, usage.cache_read, usage.cache_write, usage.output)
    return Spend(agent, usage.model, usage.session, day, *used, cost, cost is None or is_underpriced(usage, own_prices))


def dollars(usage: Usage, own_prices: dict[str, Any]) -> float | None:
    """At the price of its day. None for a model with no known price."""
    return budget.dollars(usage, own_prices, lambda name: _listed(name, usage.time // _STEADY_SECONDS))


def rates(prices: object) -> dict[str, Any]:
    """One of genai-prices' prices, in the form of `[budget.prices]`."""
    found: dict[str, Any] = {}
    for name in _RATES:
        rate = getattr(prices, f"{name}_mtok", None)
        if rate is not None:
            found[name] = float(getattr(rate, "base", rate))
        for tier in getattr(rate, "tiers", [])[:1]:
            found["long_from"] = tier.start
            found.setdefault("long", {})[name] = float(tier.price)
    return found


@lru_cache(maxsize=4096)
def _listed(name: str, period: float) -> dict[str, Any] | None:
    model = _model(name)
    price = rates(model.get_prices(datetime.fromtimestamp(period * _STEADY_SECONDS, UTC))) if model else {}
    return price if price.get("input") and "output" in price else None


@lru_cache(maxsize=4096)
def _model(name: str) -> Any:
    import genai_prices

    try:
        return genai_prices.calc_price(genai_prices.Usage(input_tokens=1), name).model
    except LookupError:
        return None
