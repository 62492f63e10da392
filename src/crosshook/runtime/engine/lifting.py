"""Which stops a person may lift, and what is left of a trace once they have."""

from __future__ import annotations

from crosshook.runtime.decision import ALLOW, DENY, ESCALATE, TRANSFORM, Decision

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from crosshook.runtime.engine.compiled import CompiledHook
    from crosshook.runtime.engine.trace import HookRun, Trace


def stopping_runs(trace: Trace, hooks: Sequence[CompiledHook]) -> list[tuple[CompiledHook, HookRun]]:
    """The hooks that kept the call from going on as it was, those that broke and blocked it among them."""
    by_name = {hook["name"]: hook for hook in hooks}
    runs = [(by_name[run.name], run) for run in trace.runs if not run.observed]
    return [
        (hook, run)
        for hook, run in runs
        if (run.decision and run.decision.outcome in (DENY, ESCALATE, TRANSFORM))
        or (run.failure and hook["on_error"] == "deny" and not trace.paused)
    ]


def is_liftable(trace: Trace, hooks: Sequence[CompiledHook]) -> bool:
    """A question may be answered, and the guard's own findings overruled. A deny that the team wrote stands."""
    stopping = stopping_runs(trace, hooks)
    return bool(stopping) and all(_may_lift(hook, run) for hook, run in stopping)


def lifted(trace: Trace, grant_id: str) -> None:
    """The call goes on as it was made. What a hook had to tell the model still reaches it."""
    context = trace.asked.context if trace.asked.outcome != DENY else None
    trace.decision = Decision(ALLOW, context=context)
    trace.grant = grant_id


def _may_lift(hook: CompiledHook, run: HookRun) -> bool:
    if run.decision is None or hook.get("final"):
        return False
    evidence = run.decision.evidence if hook.get("builtin") == "guard" else {}
    if evidence.get("final"):
        return False
    return run.decision.outcome != DENY or bool(evidence.get("liftable"))
