"""One thing that `doctor` found."""

from dataclasses import dataclass, field

PROBLEM = "problem"  # a hook does not do its job; `doctor` exits 1
NOTE = "note"


@dataclass
class Diagnosis:
    level: str
    what: str
    fix: str
    agents: list[str] = field(default_factory=list)
    detail: str | None = None  # a traceback, say


def sentence(clause: str) -> str:
    return clause[:1].upper() + clause[1:]
