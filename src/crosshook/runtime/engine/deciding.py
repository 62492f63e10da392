"""`decide`: one call and the hooks that are due for it in, a Trace out."""

from __future__ import annotations

from crosshook.runtime.codec.events import shared_event
from crosshook.runtime.decision import DENY, OUTCOMES, VOUCH, Decision, combine, unapproved
from crosshook.runtime.engine.circumstances import Circumstances
from crosshook.runtime.engine.degrading import degraded
from crosshook.runtime.engine.hooklist import is_spelt_otherwise
from crosshook.runtime.engine.judging import judge
from crosshook.runtime.engine.trace import HookRun, Trace
from crosshook.runtime.event import GATE_EVENTS, PRE_TOOL
from crosshook.runtime.failure import NEEDS_BASH
from crosshook.runtime.store.folders import IN_CMD, PAUSE_FILE, PAUSE_LINE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence

    from crosshook.runtime.codec.call import Call
    from crosshook.runtime.engine.compiled import CompiledHook

    RunHook = Callable[[CompiledHook, Call], HookRun]

_WITHHELD = "crosshook withheld this output, because the hook that hides secrets from it is broken."
# Stands for the permission rules that a rewrite would have got past.
_PERMISSIONS: CompiledHook = {
    "name": "permissions:rewrite", "command": "", "builtin": "permissions", "on_error": "deny", "timeout": 0,
    "agents": [], "events": [], "tools": [], "listings": False,
}  # fmt: skip
_BLOCKED = "Calls stay blocked until a person mends that ({})."
_WAY_OUT = f" To skip broken hooks for an hour, they can run this in their own terminal{IN_CMD}:\n{PAUSE_LINE}"


def decide(
    call: Call, hooks: Sequence[CompiledHook], run_hook: RunHook, circumstances: Circumstances | None = None
) -> Trace:
    """The verdict is whole when this returns. What lasts between calls, it reaches only through `circumstances`."""
    given = circumstances or Circumstances()
    call, run_hook = given.recalled(call, hooks), _narrowed(run_hook, given)
    judges = [hook for hook in hooks if hook.get("judges", True)]
    enforcing = [hook for hook in judges if hook.get("mode") != "observe"]
    runs, asked, judged = judge(call, enforcing, run_hook)
    if escaped := given.escaped_permission(call, judged):
        enforcing.append(_PERMISSIONS)
        runs.append(HookRun(_PERMISSIONS["name"], escaped, None))
        asked = combine([asked, escaped])
    broken = [(hook, run, is_gate(hook, call, run.failure)) for hook, run in zip(enforcing, runs) if run.failure]
    asked, notices = _with_failures(asked, broken, given)
    if not given.paused and call.event_name != PRE_TOOL and any(hook.get("withholds") for hook, _, _ in broken):
        asked = combine([asked, Decision.transform(output=_WITHHELD)])
    observed = [run_hook(hook, judged) for hook in judges if hook.get("mode") == "observe"]
    for run in observed:
        run.observed = True
    would = _stricter(asked, [run.decision for run in observed if run.decision])
    decision = degraded(asked, call)
    event = shared_event(call if decision.output is None else call.overriding(output=decision.output))
    trace = Trace(event, [*runs, *observed], decision, given.paused, asked=asked, would=would, notices=notices)
    return given.settled(trace, call, [*hooks, _PERMISSIONS] if escaped else hooks)


def _narrowed(run_hook: RunHook, given: Circumstances) -> RunHook:
    """A hook with `paths` or a `matcher` runs wherever they may be meant, and approves only where they surely are."""

    def run(hook: CompiledHook, call: Call) -> HookRun:
        if obstacle := given.obstacle or hook.get("obstacle"):
            return HookRun(hook["name"], None, obstacle)
        surely, perhaps = given.touches(hook, call)
        done = run_hook(hook, call) if perhaps else HookRun(hook["name"], Decision.allow(), None)
        if done.decision and done.decision.outcome == VOUCH and (not surely or is_spelt_otherwise(hook, call)):
            done.decision = Decision.allow(context=done.decision.context)
        if done.decision and hook.get("builtin") != "rules" and not (surely and "protocol" in hook):
            done.decision = unapproved(done.decision)
        return done

    return run


def is_gate(hook: CompiledHook, call: Call, failure: str | None = None) -> bool:
    """Whether it blocks this call when it breaks. A script that only wants bash is sound, and may have denied."""
    stays_shut = hook["on_error"] == "deny" or (failure == NEEDS_BASH and "protocol" in hook)
    return stays_shut and hook.get("mode") != "observe" and call.event_name in GATE_EVENTS


def _stricter(asked: Decision, observed: list[Decision]) -> Decision | None:
    stricter = [each for each in observed if OUTCOMES.index(each.outcome) < OUTCOMES.index(asked.outcome)]
    return combine(stricter) if stricter else None


def _with_failures(
    decision: Decision, broken: list[tuple[CompiledHook, HookRun, bool]], given: Circumstances
) -> tuple[Decision, list[str]]:
    """The decision, and notices for the user. Each broken hook comes with its run, and whether it is a gate."""
    shutting, skipped = [], []
    for hook, run, is_gate in broken:
        where = hook.get("file") or hook["command"].split()[0]  # never the arguments, which may hold a token
        said = f'crosshook: hook "{run.name}" ({where}) {run.failure}.'
        if not is_gate:
            skipped.append(f"{said} It was skipped.")
        elif given.paused:
            skipped.append(f"{said} It was skipped, because crosshook is paused ({PAUSE_FILE}).")
        else:
            shutting.append(said)
    if shutting:
        advice = _BLOCKED.format(given.repair) + (_WAY_OUT if given.pausable else "")
        refusal = Decision.deny("\n".join([*shutting, advice]))
        decision = combine([decision, refusal]) if decision.outcome == DENY else refusal
    return decision, skipped
