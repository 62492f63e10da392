"""`decide`: one call and the hooks that are due for it in, a Trace out."""

from __future__ import annotations

from crosshook.runtime.codec.events import event_of
from crosshook.runtime.codec.kinds import counts_as
from crosshook.runtime.decision import OUTCOMES, Decision, combine
from crosshook.runtime.engine.degrading import degraded
from crosshook.runtime.engine.judging import judge
from crosshook.runtime.engine.trace import HookRun, Trace
from crosshook.runtime.event import GATE_EVENTS, PRE_TOOL, TOOL_EVENTS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence

    from crosshook.runtime.codec.call import Call
    from crosshook.runtime.engine.compiled import CompiledHook

_WITHHELD = "crosshook withheld this output, because the hook that hides secrets from it is broken."


def decide(
    call: Call,
    hooks: Sequence[CompiledHook],
    run_hook: Callable[[CompiledHook, Call], HookRun],
    *,
    paused: bool = False,
    repair: str | None = None,
    pausable: bool = True,
) -> Trace:
    """`paused` has broken gates skipped. `repair` is what a person can do about one, where `doctor` is not at hand."""
    judges = [hook for hook in hooks if hook.get("judges", True)]
    enforcing = [hook for hook in judges if hook.get("mode") != "observe"]
    runs, asked, judged = judge(call, enforcing, run_hook)
    notices: list[str] = []
    if any(run.failure for run in runs):
        from crosshook.runtime.engine.breakage import with_failures

        broken = [(hook, run, is_gate(hook, call)) for hook, run in zip(enforcing, runs) if run.failure]
        asked, notices = with_failures(asked, broken, paused=paused, repair=repair, pausable=pausable)
        if not paused and call.event_name != PRE_TOOL and any(hook.get("withholds") for hook, _, _ in broken):
            asked = combine([asked, Decision.transform(output=_WITHHELD)])
    observed = [run_hook(hook, judged) for hook in judges if hook.get("mode") == "observe"]
    for run in observed:
        run.observed = True
    would = _stricter(asked, [run.decision for run in observed if run.decision])
    decision = degraded(asked, call)
    shown = call if decision.output is None else call.overriding(output=decision.output)
    return Trace(event_of(shown), [*runs, *observed], decision, paused, asked=asked, would=would, notices=notices)


def hears(hook: CompiledHook, call: Call) -> bool:
    """Whether a hook is for this event and this kind of tool."""
    if call.event_name not in hook["events"]:
        return False
    if "matcher" in hook and "protocol" not in hook:  # one with a protocol is matched once the call is translated
        from crosshook.runtime.codec.matchers import matcher_takes

        if not matcher_takes(hook["matcher"], call):
            return False
    of_a_tool = call.event_name in TOOL_EVENTS and call.tool is not None
    return not (of_a_tool and hook["tools"]) or counts_as(event_of(call), hook["tools"], listings=hook["listings"])


def is_gate(hook: CompiledHook, call: Call) -> bool:
    """Whether it blocks this call when it breaks."""
    return hook["on_error"] == "deny" and hook.get("mode") != "observe" and call.event_name in GATE_EVENTS


def _stricter(asked: Decision, observed: list[Decision]) -> Decision | None:
    stricter = [each for each in observed if OUTCOMES.index(each.outcome) < OUTCOMES.index(asked.outcome)]
    return combine(stricter) if stricter else None
