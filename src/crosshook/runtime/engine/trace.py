"""What happened to one call, as data. The reply, the log, `try` and `replay` are all made from it."""

from __future__ import annotations

from crosshook.runtime.decision import ALLOW, Decision

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from crosshook.runtime.engine.compiled import TraceSummary
    from crosshook.runtime.event import Event


class HookRun:
    """One hook's answer to a call. A hook that broke has `failure` in place of `decision`.

    An `observed` answer is only recorded: it has no part in the verdict.
    """

    __slots__ = ("decision", "failure", "milliseconds", "name", "observed")

    def __init__(self, name: str, decision: Decision | None, failure: str | None, milliseconds: float = 0.0) -> None:
        self.name = name
        self.decision = decision
        self.failure = failure
        self.milliseconds = milliseconds
        self.observed = False


class Trace:
    """
    decision  what the agent is told; its `degraded` says what the agent could not do as asked
    asked     what the hooks combined to, before degrading
    would     what they would have combined to if none only observed, where that is stricter
    notices   crosshook's own words to the user, such as that a broken hook was skipped
    ending    the last words of a deny's reason: how a person can lift it
    grant     the id of the grant that let the call through, or that this prompt made
    """

    __slots__ = ("asked", "decision", "ending", "event", "grant", "notices", "paused", "runs", "would")

    def __init__(
        self,
        event: Event,
        runs: list[HookRun],
        decision: Decision,
        paused: bool = False,
        *,
        asked: Decision | None = None,
        would: Decision | None = None,
        notices: Sequence[str] = (),
    ) -> None:
        self.event = event
        self.runs = runs
        self.decision = decision
        self.paused = paused
        self.asked = asked or decision
        self.would = would
        self.notices = list(notices)
        self.ending: str | None = None
        self.grant: str | None = None

    @property
    def is_eventful(self) -> bool:
        """Some hook objected, would have, or broke."""
        return bool(self.asked.outcome != ALLOW or self.would or self.grant or any(run.failure for run in self.runs))

    def summary(self) -> TraceSummary:
        return {
            "asked": self.asked.outcome,
            "told": self.decision.outcome,
            "degraded": list(self.decision.degraded),
            "would": self.would.outcome if self.would else None,
            "failures": {run.name: run.failure for run in self.runs if run.failure},
            "notices": self.notices,
        }
