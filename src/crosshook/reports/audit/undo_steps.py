"""What undo's stores hold of the sessions on a page, and the secrets that must stay off it."""

import os
import shlex
import subprocess
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path

from crosshook.reports.changes import StepReport, for_a_page
from crosshook.runtime.secrets.known import Known
from crosshook.runtime.store.worktrees import checkouts


class Steps:
    """`sessions` are pairs of an agent and an id. Each step comes with the root of its checkout."""

    def __init__(
        self, roots: Iterable[Path] = (), sessions: Collection[tuple[str, str]] = (), *, diffs: bool = False
    ) -> None:
        self.has_diffs = diffs
        self.faults: list[str] = []
        self._found: dict[tuple[str | None, str | None], list[tuple[str, StepReport]]] = defaultdict(list)
        self._known: list[Known] = []
        names = {_name(*session) for session in sessions}
        for root in dict.fromkeys(each for main in roots for each in checkouts(str(main))):
            try:
                steps, known = for_a_page(root, names, diffs=diffs)
            except OSError as error:
                steps, known = [], Known(root)
                self.faults.append(f"The changes in {root} are missing, as undo's store cannot be read: {error}.")
            self._known += [known] * bool(known.values)
            for step in steps:
                self._found[step.agent, step.session].append((root, step))

    def of(self, agent: str, session: str) -> list[tuple[str, StepReport]]:
        return self._found.get((agent, _name(agent, session)), [])

    def all(self) -> Iterator[tuple[str, StepReport]]:
        return (pair for pairs in self._found.values() for pair in pairs)

    def spans(self, text: str) -> list[tuple[int, int]]:
        """Where a real secret stands."""
        return [span for known in self._known for span in known.spans(text)]

    def command(self, verb: str, checkout: str, step: int, here: Path | None) -> str:
        words = ["crosshook", verb, str(step), *([] if Path(checkout) == here else ["--repo", checkout])]
        return subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words)


def _name(agent: str, session: str) -> str:
    """Undo files a session with no id under its agent."""
    return agent if session == "-" else session
