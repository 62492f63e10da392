"""Keeps hooks that refuse to end a turn from looping for ever."""

from __future__ import annotations

from crosshook.runtime.decision import DENY, Decision
from crosshook.runtime.store.sessions import Tally

TYPE_CHECKING = False
if TYPE_CHECKING:
    from crosshook.runtime.codec.call import Call

MAX_REFUSALS = 8


def idle_refusals(base: str, event: str, call: Call) -> Tally:
    return Tally(base, "idle", event, call.dialect.agent, call.text("session_id"))


class StopCount:
    """Counts refusals to end a turn. Some agents send no loop flag, and some never give up."""

    def __init__(self, base: str, call: Call) -> None:
        self._refusals = Tally(base, call.event_name, call.dialect.agent, call.text("session_id"))
        self._idle = idle_refusals(base, call.event_name, call)
        flag, count = call.value("stop_active"), call.value("loop_count")
        self._agent_says = flag is not None or count is not None
        self._prolonged = bool(flag or count)
        if self._agent_says and not self._prolonged:
            self._refusals.clear()
            self._idle.clear()

    def with_loop_flag(self, call: Call) -> Call:
        """For an agent that does not say whether a hook has prolonged this turn."""
        return call if self._agent_says else call.overriding(stop_active=self._refusals.count() > 0)

    def capped(self, decision: Decision, *, work_resets: bool) -> Decision:
        """A script that was written for one agent may drive a loop, for as long as the model works in between."""
        if decision.outcome == DENY:
            room = (self._idle if work_resets else self._refusals).count() < MAX_REFUSALS
            self._idle.add()
            # Where nothing can be counted, only the agent's own flag can keep this from looping.
            if room and (self._refusals.add() or (self._agent_says and not self._prolonged)):
                return decision
            note = f"the agent may stop after {MAX_REFUSALS} refusals in a row, or when they cannot be counted"
            decision = Decision.warn(f"{decision.reason or ''} (crosshook: {note})".strip(), decision.evidence)
            decision.degraded = (note,)
        self._refusals.clear()
        self._idle.clear()
        return decision
