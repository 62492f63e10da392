"""Puts one call to several hooks, and combines what they say."""

from __future__ import annotations

from crosshook.runtime.decision import ALLOW, TRANSFORM, VOUCH, Decision, combine
from crosshook.runtime.degrading import applied_rewrite

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from typing import Any

    from crosshook.runtime.call import Call
    from crosshook.runtime.event import Event

MAX_REWRITES = 2  # by one hook, of one call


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
    judged. A rewrite that the agent will not apply replaces nothing.
    """
    runs: dict[str, Run] = {}
    rewrites: dict[str, list[tuple[Decision, Call]]] = {}  # each with the call that it made
    waiting = list(names)
    while waiting:
        name = waiting.pop(0)
        run = runs[name] = look(name, call)
        arguments = _change(call, run)
        earlier = rewrites.get(name)
        if earlier and run.decision and run.decision.outcome in (TRANSFORM, VOUCH, ALLOW):
            # A hook that would also rewrite its own result, by adding a prefix say, has done its work.
            if arguments is None or _change(earlier[-1][1], look(name, earlier[-1][1])) is not None:
                run.decision = earlier[-1][0]
                continue
            if len(earlier) == MAX_REWRITES:
                run.decision = Decision.deny(
                    f'crosshook: hook "{name}" and another keep undoing each other\'s rewrite.'
                )
                continue
        if run.decision and arguments is not None:
            call = call.knowing(input=arguments)
            rewrites.setdefault(name, []).append((run.decision, call))
            waiting += [other for other in runs if other not in (name, *waiting) and not runs[other].failure]
    last = [runs[name] for name in names]
    return last, _verdict(last, {name: made[-1][0] for name, made in rewrites.items()}, call)


def _change(call: Call, run: Run) -> Any:
    """The arguments that a hook's rewrite gives, if the agent would apply it and they differ."""
    rewriting = run.decision is not None and run.decision.outcome == TRANSFORM
    arguments = applied_rewrite(call, run.decision) if run.decision and rewriting else None
    return None if arguments == call.arguments() else arguments


def _verdict(runs: list[Run], rewrites: dict[str, Decision], call: Call) -> Decision:
    decisions = [run.decision for run in runs if run.decision and run.decision is not rewrites.get(run.name)]
    if not rewrites:
        return combine(decisions)
    # A rewrite left over changes nothing, or cannot be applied. Then the user is asked about the call as it now is.
    stuck = [d for d in decisions if d.outcome == TRANSFORM and applied_rewrite(call, d) is None]
    decisions = [d for d in decisions if d.outcome != TRANSFORM]
    decisions += [Decision.escalate(d.reason or "", d.evidence, d.context) for d in stuck]
    whole = {"updated_input": call.arguments(), "command": None, "content": None, "path": None}
    return combine([*(rewrite.replace(**whole) for rewrite in rewrites.values()), *decisions])
