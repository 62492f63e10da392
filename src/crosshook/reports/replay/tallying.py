"""What a replay comes to: how often each rule would have spoken, with a few of the calls."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

from crosshook.reports.audit.filters import rules_named
from crosshook.reports.audit.reading import Record
from crosshook.runtime.decision import ALLOW, DENY, ESCALATE

MAX_EXAMPLES = 3
MAX_RULES = 200  # A handler's reason stands in for a rule's name, and may differ at every call.
BROKEN = "broken"


@dataclass
class RuleTally:
    hook: str
    rule: str
    outcome: str
    calls: int = 0
    examples: list[str] = field(default_factory=list)


class ReplaySummary:
    """It holds counts and a few examples, however long the history is."""

    def __init__(self, records: Iterable[Record] = ()) -> None:
        self.outcomes: Counter[str] = Counter()
        self.observed_stops = 0  # the calls that a hook would stop, if it did more than observe
        self.agents: Counter[str] = Counter()
        self.sessions: set[tuple[str, str]] = set()
        self._rules: dict[tuple[str, str, str], RuleTally] = {}
        for record in records:
            self.add(record)

    @property
    def calls(self) -> int:
        return self.outcomes.total()

    @property
    def stops(self) -> int:
        """The calls that would have been denied, or held for a person's answer."""
        return self.outcomes[DENY] + self.outcomes[ESCALATE]

    @property
    def rules(self) -> list[RuleTally]:
        """Stops first, then the most frequent."""
        return sorted(self._rules.values(), key=lambda t: (t.outcome not in (BROKEN, DENY, ESCALATE), -t.calls, t.rule))

    def add(self, record: Record) -> None:
        self.outcomes[record["outcome"]] += 1
        self.observed_stops += record.get("would") in (DENY, ESCALATE)
        self.agents[record["agent"]] += 1
        self.sessions.add((record["agent"], record["session"]))
        for run in record["hooks"]:
            for rule, outcome in _rules_in(run):
                key = (run["name"], rule, outcome)
                if key not in self._rules and len(self._rules) >= MAX_RULES:
                    key = (run["name"], "(other reasons)", outcome)
                tally = self._rules.setdefault(key, RuleTally(*key))
                tally.calls += 1
                if len(tally.examples) < MAX_EXAMPLES and (example := _example(record)) not in tally.examples:
                    tally.examples.append(example)


def _rules_in(run: dict[str, Any]) -> Iterator[tuple[str, str]]:
    outcome = BROKEN if "failure" in run else run.get("would") or run["outcome"]
    if outcome != ALLOW:
        for rule in rules_named(run) or [run.get("failure") or run.get("reason") or "-"]:
            yield str(rule).partition("\n")[0], outcome


def _example(record: Record) -> str:
    command = record.get("command")
    return str(command or " ".join([record["tool"], *(record.get("paths") or [record.get("url") or ""])]).strip())
