"""Puts one call to several hooks, and combines what they say."""

from __future__ import annotations

from crosshook.runtime.decision import ALLOW, TRANSFORM, VOUCH, Decision, combine
from crosshook.runtime.degrading import applied_rewrite

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence

    from crosshook.runtime.call import Call
    from crosshook.runtime.event import Event


class Run:
    """One hook's look at a call. A hook that broke has `failure` in place of `decision`."""

    __slots__ = ("decision", "failure", "milliseconds", "name")

    def __init__(self, name: str, decision: Decision | None, failure: str | None, milliseconds: float = 0.0) -> None:
        self.name = name
        self.decision = decision
        self.failure = failure
        self.milliseconds = milliseconds


class Trace:
    """All that happened to one call. `decision` is what the agent was told; its `degraded` says what was lost."""

    __slots__ = ("decision", "event", "paused", "runs")

    def __init__(self, event: Event, runs: list[Run], decision: Decision, paused: bool = False) -> None:
        self.event = event
        self.runs = runs
        self.decision = decision
        self.paused = paused


def judge(call: Call, names: Sequence[str], look: Callable[[str, Call], Run]) -> tuple[list[Run], Decision]:
    """Each hook's last look, and their combined decision.

    A rewrite that the agent will apply replaces the call, and every other hook looks again, so what runs is what was
    judged. A hook gets one rewrite, which bounds the rounds. A rewrite that the agent will not apply replaces nothing.
    """
    runs: dict[str, Run] = {}
    rewrites: dict[str, Decision] = {}
    waiting = list(names)
    while waiting:
        name = waiting.pop(0)
        run = runs[name] = look(name, call)
        if run.decision and name in rewrites and run.decision.outcome in (TRANSFORM, VOUCH, ALLOW):
            run.decision = rewrites[name]
            continue
        if run.decision is None or run.decision.outcome != TRANSFORM:
            continue
        arguments = applied_rewrite(call, run.decision)
        if arguments is not None:
            rewrites[name] = run.decision
            if arguments != call.arguments():
                call = call.knowing(input=arguments)
                waiting += [other for other in runs if other not in (name, *waiting) and not runs[other].failure]
    last = [runs[name] for name in names]
    return last, _verdict(last, rewrites, call)


def _verdict(runs: list[Run], rewrites: dict[str, Decision], call: Call) -> Decision:
    decisions = [run.decision for run in runs if run.decision and run.decision is not rewrites.get(run.name)]
    if not rewrites:
        return combine(decisions)
    # A rewrite left over is one that could not be applied, so the user is asked about the call as the rest left it.
    decisions = [
        Decision.escalate(d.reason or "", d.evidence, d.context) if d.outcome == TRANSFORM else d for d in decisions
    ]
    whole = {"updated_input": call.arguments(), "command": None, "content": None, "path": None}
    return combine([*(rewrite.replace(**whole) for rewrite in rewrites.values()), *decisions])
