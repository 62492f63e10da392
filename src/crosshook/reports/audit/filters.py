"""Picks records."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Any

from crosshook.config.tables import length_of_time
from crosshook.reports.audit.reading import Record
from crosshook.runtime.decision import ALLOW, DENY, OUTCOMES
from crosshook.runtime.errors import CrosshookError

BROKEN = "(broken)"  # in place of a rule


@dataclass(frozen=True)
class Filter:
    """An empty field picks everything. A session is known by the start of its id, a tool by its name or its kind."""

    agents: Collection[str] = ()
    sessions: tuple[str, ...] = ()
    events: Collection[str] = ()
    outcomes: Collection[str] = ()
    tools: Collection[str] = ()  # in lower case
    since: str = ""  # as `moment` gives it
    hooks: Collection[str] = ()  # that had something to say, or broke
    rules: Collection[str] = ()
    would: Collection[str] = ()

    def picks(self, record: Record) -> bool:
        return (
            (not self.agents or record.get("agent") in self.agents)
            and (not self.outcomes or record.get("outcome") in self.outcomes)
            and (not self.events or record.get("event") in self.events)
            and (not self.since or str(record.get("time")) >= self.since)
            and (not self.sessions or str(record.get("session")).startswith(self.sessions))
            and (not self.tools or record.get("kind") in self.tools or str(record.get("tool")).lower() in self.tools)
            and (not self.would or record.get("would") in self.would)
            and (not self.hooks or any(run["name"] in self.hooks for run in _speaking(record)))
            and (
                not self.rules or any(rule in self.rules for run in record.get("hooks") or () for rule in _matched(run))
            )
        )


def rules_named(run: dict[str, Any]) -> list[str]:
    """The rules that one hook's entry in a record gives as its evidence."""
    evidence = run["evidence"] if isinstance(run.get("evidence"), dict) else {}
    named = evidence.get("rules") or evidence.get("rule") or []
    return [str(rule) for rule in (named if isinstance(named, list) else [named])]


def deciding_rule(record: Record) -> tuple[str, str] | None:
    """The hook whose word was the strictest, and the rule that it gave first, if any. None where no hook objected."""
    runs = record.get("hooks") or ()
    for outcome in OUTCOMES[:-1] if any(run.get("outcome") != ALLOW for run in runs) else ():
        for run in (run for run in runs if run.get("outcome") == outcome):
            reason, evidence = str(run.get("reason")), run.get("evidence")
            named = rules_named({"evidence": {"rule": evidence.get("rule")}}) if isinstance(evidence, dict) else []
            # A reason begins with its strictest rule.
            named = named or sorted(rules_named(run), key=lambda rule: reason.find(rule) % (len(reason) + 1))
            return run["name"], next(iter(named), "")
    broken = [run["name"] for run in runs if "failure" in run and record.get("outcome") == DENY]
    return (broken[0], BROKEN) if broken else None


def _matched(run: dict[str, Any]) -> list[str]:
    evidence = run["evidence"] if isinstance(run.get("evidence"), dict) else {}
    return rules_named(run) + rules_named({"evidence": {"rules": evidence.get("outranked")}})


def _speaking(record: Record) -> list[dict[str, Any]]:
    return [run for run in record.get("hooks") or () if run.get("would", run.get("outcome")) != "allow"]


def moment(text: str) -> str:
    """An age such as 90m or 2d, or a date or time (local unless it says), in the form of a record's time."""
    age = length_of_time(text)
    try:
        if age is not None:
            when = datetime.now(UTC) - timedelta(seconds=age)
        else:
            when = datetime.fromisoformat(text.strip()).astimezone(UTC)
    except (ValueError, OverflowError):
        raise CrosshookError(f'"{text}" is no time: give an age (30m, 2h, 7d) or a date (2026-01-31)') from None
    return when.isoformat(timespec="milliseconds").replace("+00:00", "Z")
