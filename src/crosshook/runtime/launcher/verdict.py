"""Turns broken hooks into a deny, or into a word to the user."""

from __future__ import annotations

from crosshook.runtime import state
from crosshook.runtime.decision import DENY, Decision, combine, joined
from crosshook.runtime.launcher.hooklist import is_gate

TYPE_CHECKING = False
if TYPE_CHECKING:
    from crosshook.runtime.call import Call
    from crosshook.runtime.dispatch import Run
    from crosshook.runtime.launcher.hooklist import Hook

WAY_OUT = (
    "Calls stay blocked until a person mends that ({}). To skip broken hooks for an hour, "
    f"they can run this in their own terminal:\n{state.PAUSE_LINE}"
)


def with_failures(
    decision: Decision, runs: list[Run], hooks: list[Hook], call: Call, repair: str | None = None
) -> tuple[Decision, str | None]:
    """The decision, and a notice for the user."""
    paused = state.pause_seconds_left() > 0
    shutting, skipped = [], []
    for run, hook in zip(runs, hooks):
        if run.failure:
            where = hook.get("file") or hook["command"].split()[0]  # never the arguments, which may hold a token
            said = f'crosshook: hook "{run.name}" ({where}) {run.failure}.'
            if not is_gate(hook, call):
                skipped.append(f"{said} It was skipped.")
            elif paused:
                skipped.append(f"{said} It was skipped, because crosshook is paused ({state.PAUSE_FILE}).")
            else:
                shutting.append(said)
    if shutting:
        refusal = Decision.deny("\n".join([*shutting, WAY_OUT.format(repair or "crosshook doctor shows how")]))
        decision = combine([decision, refusal]) if decision.outcome == DENY else refusal
    return decision, joined(skipped)
