"""One thing that `doctor` found."""

from __future__ import annotations

from dataclasses import dataclass, field

PROBLEM = "problem"  # a hook does not do its job; `doctor` exits 1
NOTE = "note"


@dataclass
class Finding:
    level: str
    what: str
    fix: str
    agents: list[str] = field(default_factory=list)
    detail: str | None = None  # a traceback, say
