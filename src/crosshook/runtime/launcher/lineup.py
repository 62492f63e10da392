"""Forks all the scripts of a call at once, to run one after another.

After a fork the launcher pays again for each page of memory that it touches, so forks in a row cost far less than forks
with work between them. And each readies itself on another core while the hooks before it run.
"""

from __future__ import annotations

import sys

from crosshook.runtime.launcher import site_setup
from crosshook.runtime.launcher.forking import ForkedScript

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from crosshook.runtime.codec.call import Call
    from crosshook.runtime.event import Event
    from crosshook.runtime.launcher.job import Job, Output

MOST_WAITING = 7  # each holds seven descriptors, and macOS gives a process 256
_SMALL_PAYLOAD = 1 << 16
_PARSER = "crosshook.runtime.effects.shell.walk"


class Lineup:
    def __init__(self, payload_size: int) -> None:
        self._payload_size = payload_size
        self._forks: list[ForkedScript] = []
        self._waiting: dict[object, ForkedScript] = {}
        self._made_for: tuple[Call, bool] | None = None

    def fill(self, jobs: Iterable[Job], call: Call) -> None:
        """One that cannot be forked now is left out. It fails again in its turn, and is reported then."""
        self._dismiss()
        self._made_for = call, site_setup.wanted
        event = None
        for job in jobs:
            job.event = event = event or job.event  # each fork has its own copy
            try:
                if _key(job) not in self._waiting:
                    self._waiting[_key(job)] = self._prepared(job)
            except Exception:
                continue
        if event and self._payload_size < _SMALL_PAYLOAD:
            _work_out_usual_fields(event)
        try:
            for fork in self._waiting.values():
                fork.start()
        except OSError:
            self._dismiss()

    def run(self, job: Job, call: Call, later: Iterable[Job]) -> Output:
        """`later` are for the same call, and are read only if `job` has no fork yet."""
        # Once a script has needed `site`, the launcher sets that up for the rest, which is worth new forks.
        if self._made_for != (call, site_setup.wanted) or _key(job) not in self._waiting:
            self.fill([job, *later], call)
        fork = self._waiting.pop(_key(job), None)
        if fork is None:
            fork = self._prepared(job)
            try:
                fork.start()
            except OSError:
                fork.dismiss()
                raise
        return fork.run(job.seconds)

    def reap(self) -> None:
        self._dismiss()
        while self._forks:
            self._forks.pop().reap()

    def _prepared(self, job: Job) -> ForkedScript:
        self._forks.append(ForkedScript(job, self._payload_size))
        return self._forks[-1]

    def _dismiss(self) -> None:
        while self._waiting:
            self._waiting.popitem()[1].dismiss()


def _key(job: Job) -> object:
    return job.hook["name"], job.folder, job.hook["file"], *job.hook["arguments"]


def _work_out_usual_fields(event: Event) -> None:
    """In a fork they cost several times as much. The shell's parser is not loaded on the chance that it is needed."""
    try:
        if event.kind == "shell" and _PARSER not in sys.modules:
            from crosshook.runtime.effects.shell.writes import plainly_writes_nothing

            if not plainly_writes_nothing(event.command or "", event.workdir, event.shell):
                return
        for name in ("tool", "command", "content", "path"):
            getattr(event, name)
    except Exception:
        return  # it is raised again for a script that reads that field
