"""Turns broken hooks into a deny, or into a word to the user."""

from __future__ import annotations

from crosshook.runtime.decision import DENY, Decision, combine

TYPE_CHECKING = False
if TYPE_CHECKING:
    from crosshook.runtime.engine.compiled import CompiledHook
    from crosshook.runtime.engine.trace import HookRun

PAUSE_FILE = "~/.crosshook-pause"
PAUSE_LINE = f"touch {PAUSE_FILE}"
_BLOCKED = "Calls stay blocked until a person mends that ({})."
_WAY_OUT = f" To skip broken hooks for an hour, they can run this in their own terminal:\n{PAUSE_LINE}"


def with_failures(
    decision: Decision,
    broken: list[tuple[CompiledHook, HookRun, bool]],
    *,
    paused: bool,
    repair: str | None,
    pausable: bool = True,
) -> tuple[Decision, list[str]]:
    """The decision, and notices for the user. Each broken hook comes with its run, and whether it is a gate."""
    shutting, skipped = [], []
    for hook, run, is_gate in broken:
        where = hook.get("file") or hook["command"].split()[0]  # never the arguments, which may hold a token
        said = f'crosshook: hook "{run.name}" ({where}) {run.failure}.'
        if not is_gate:
            skipped.append(f"{said} It was skipped.")
        elif paused:
            skipped.append(f"{said} It was skipped, because crosshook is paused ({PAUSE_FILE}).")
        else:
            shutting.append(said)
    if shutting:
        advice = _BLOCKED.format(repair or "crosshook doctor shows how") + _WAY_OUT * pausable
        refusal = Decision.deny("\n".join([*shutting, advice]))
        decision = combine([decision, refusal]) if decision.outcome == DENY else refusal
    return decision, skipped
