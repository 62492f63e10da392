"""What could not be read of the gathered logs, counted and named."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

_NAMED = 10


@dataclass
class Gaps:
    torn: Counter[Path] = field(default_factory=Counter)  # lines that were no record
    later: Counter[Path] = field(default_factory=Counter)  # records of a later version
    damaged: dict[Path, str] = field(default_factory=dict)  # each with the cause
    passed_over: list[Path] = field(default_factory=list)  # named like a log, in a form that we do not read

    def sentences(self) -> list[str]:
        found = []
        if self.torn:
            found.append(f"Skipped {_counted(self.torn.total(), 'torn line')}, in {listed(self.torn)}.")
        if self.later:
            records = _counted(self.later.total(), "record")
            found.append(
                f"Skipped {records} of a later version; upgrade crosshook to read all of {listed(self.later)}."
            )
        if self.damaged:
            files = "1 file is" if len(self.damaged) == 1 else f"{len(self.damaged):,} files are"
            causes = listed(f"{path} ({cause})" for path, cause in self.damaged.items())
            found.append(f"{files} damaged or unreadable, so records may be missing: {causes}.")
        if self.passed_over:
            files = _counted(len(self.passed_over), "file")
            found.append(f"Skipped {files} that may hold logs: {listed(self.passed_over)}. Unpack or rename to .jsonl.")
        return found


def listed(names: Iterable[object]) -> str:
    """The first few. Other people chose them, so an escape in one stays text."""
    every = sorted(map(str, names))
    shown = [name if name.isprintable() else ascii(name) for name in every[:_NAMED]]
    return ", ".join(shown) + f" and {len(every) - _NAMED:,} more" * (len(every) > _NAMED)


def _counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"
