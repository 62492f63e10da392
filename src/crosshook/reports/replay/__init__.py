"""Today's policy, put to the calls of a repo's past sessions. No call is executed, and nothing is stored or sent."""

from collections.abc import Callable, Generator
from contextlib import closing
from itertools import islice

from crosshook.config import Scope
from crosshook.reports.audit.filters import Filter, moment
from crosshook.reports.audit.reading import Record
from crosshook.reports.replay.history import calls_in, histories
from crosshook.reports.replay.policy import ReplayPolicy
from crosshook.reports.replay.tallying import ReplaySummary
from crosshook.runtime.builtins.log import audit_record

_CALLS_A_REPORT = 50


class Replay:
    """`records` goes through `histories`, oldest first, and reports each to its `progress` as one step."""

    def __init__(self, scope: Scope, wanted: Filter | None = None, policy: ReplayPolicy | None = None) -> None:
        self.policy = policy or ReplayPolicy.in_force(scope)
        self._wanted = wanted or Filter()
        self.histories = histories(str(scope.root), self._wanted)

    def records(
        self, progress: Callable[[str, int], None] = lambda doing, steps: None
    ) -> Generator[Record, None, None]:
        """An audit record for each call, with the time when it was made."""
        count = 0
        with self.policy.deciding() as decide:
            for history in self.histories:
                for time, call in calls_in(history, self._wanted):
                    record = audit_record(decide(call), self.policy.log_table, time)
                    if self._wanted.picks(record):
                        yield record
                    count += 1
                    if not count % _CALLS_A_REPORT:
                        progress(f"{count:,} calls", 0)
                progress(f"{count:,} calls", 1)


def guard_lately(scope: Scope, since: str = "30d", max_calls: int = 5000) -> ReplaySummary:
    """What the guard alone, wired or not, would have said of recent calls. It runs none of the user's handlers."""
    replay = Replay(scope, Filter(since=moment(since)), ReplayPolicy.of_the_guard(scope))
    replay.histories.reverse()
    with closing(replay.records()) as records:
        return ReplaySummary(islice(records, max_calls))
