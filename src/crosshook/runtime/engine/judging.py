"""Puts one call to several hooks, and combines what they say."""

from __future__ import annotations

from crosshook.runtime.codec.events import shared_event
from crosshook.runtime.decision import ALLOW, DENY, ESCALATE, TRANSFORM, VOUCH, Decision, combine, unapproved
from crosshook.runtime.engine.degrading import applied_rewrite, replaces_output
from crosshook.runtime.engine.trace import HookRun

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from typing import Any, TypeVar

    from crosshook.runtime.codec.call import Call

    Hook = TypeVar("Hook")

MAX_REWRITES = 2  # by one hook, of one call


def judge(
    call: Call, hooks: Sequence[Hook], run_hook: Callable[[Hook, Call], HookRun]
) -> tuple[list[HookRun], Decision, Call]:
    """Each hook's last run, their combined decision, and the call as the agent would run it.

    A rewrite that the agent will apply replaces the call, and every other hook is run again, so what runs is what was
    judged. A rewrite that the agent will not apply replaces nothing. A deny or an ask of the command as it was given
    stands, since its new form may only hide it.
    """
    given, of_the_given = call, dict[int, HookRun]()
    runs: dict[int, HookRun] = {}
    rewrites: dict[int, list[tuple[Decision, Call]]] = {}  # each with the call that it made
    waiting = list(range(len(hooks)))
    while waiting:
        index = waiting.pop(0)
        run = runs[index] = run_hook(hooks[index], call)
        of_the_given.update({index: run} if call is given else {})
        arguments = _change(call, run)
        earlier = rewrites.get(index)
        if earlier and run.decision and (arguments is not None or run.decision.outcome in (TRANSFORM, VOUCH, ALLOW)):
            # A hook that would also rewrite its own result, by adding a prefix say, has done its work.
            rewrite, result = earlier[-1]
            if arguments is None or _change(result, run_hook(hooks[index], result)) is not None:
                run.decision = rewrite
                continue
            if len(earlier) == MAX_REWRITES:
                undoing = f'crosshook: hook "{run.name}" and another keep undoing each other\'s rewrite.'
                run.decision = Decision.deny(undoing)
                continue
        if run.decision and run.decision.output is not None and replaces_output(call):
            call = call.overriding(output=run.decision.output)  # the hooks that follow work on that
        if run.decision and arguments is not None:
            call = call.overriding(input=arguments)
            rewrites.setdefault(index, []).append((run.decision, call))
            waiting += [other for other in runs if other not in (index, *waiting) and not runs[other].failure]
    last = [runs[index] for index in range(len(hooks))]
    if rewrites and shared_event(given).kind == "shell":
        last = [_stricter(of_the_given.get(n) or run_hook(hooks[n], given), run) for n, run in enumerate(last)]
    return last, _verdict(last, {index: made[-1][0] for index, made in rewrites.items()}, call), call


def _stricter(first: HookRun, last: HookRun) -> HookRun:
    """One hook's runs on the command as it was given and as it is to run."""
    if first.decision and last.decision and first.decision.outcome in (DENY, ESCALATE):
        both = combine([first.decision, last.decision])
        return HookRun(last.name, both, None, first.milliseconds + last.milliseconds) if both != last.decision else last
    return first if first.failure and not (last.decision and last.decision.outcome == DENY) else last


def _change(call: Call, run: HookRun) -> Any:
    """The arguments that a hook's rewrite gives, if the agent would apply it and they differ."""
    if not run.decision or run.decision.outcome not in (TRANSFORM, ESCALATE):
        return None
    arguments = applied_rewrite(call, run.decision)
    return None if arguments == call.arguments() else arguments


def _verdict(runs: list[HookRun], rewrites: dict[int, Decision], call: Call) -> Decision:
    decisions = [run.decision for n, run in enumerate(runs) if run.decision and run.decision is not rewrites.get(n)]
    if not rewrites:
        return combine(decisions)
    # A rewrite left over changes nothing, or cannot be applied. Then the user is asked about the call as it now is.
    stuck = [d for d in decisions if d.outcome == TRANSFORM and applied_rewrite(call, d) is None]
    decisions = [d for d in decisions if d.outcome != TRANSFORM]
    decisions += [Decision.escalate(d.reason or "", d.evidence, d.context) for d in stuck]
    whole = {"updated_input": call.arguments(), "command": None, "content": None, "path": None}
    verdict = combine([*(rewrite.replace(**whole) for rewrite in rewrites.values()), *decisions])
    # What was approved is what one rule made of it, and a warning outranks an approval.
    is_as_approved = len(rewrites) == 1 and all(each.outcome in (VOUCH, ALLOW) for each in decisions)
    return verdict if is_as_approved else unapproved(verdict)
