"""One line of what `verify` found."""

from __future__ import annotations

from dataclasses import dataclass

PASS, FAIL, SKIP = "pass", "fail", "skip"
GAP = "gap"  # A known limit of the agent, which no wiring can mend. It fails nothing.


@dataclass(frozen=True)
class CheckResult:
    subject: str  # An agent, or a check.
    result: str
    claim: str
    detail: str = ""
