"""One line of what `verify` found."""

from __future__ import annotations

from dataclasses import dataclass

PASS, FAIL, SKIP = "pass", "fail", "skip"


@dataclass(frozen=True)
class Finding:
    subject: str  # An agent, or a check.
    result: str
    claim: str
    detail: str = ""
