"""Counts refusals to stop. Some agents send no loop flag, and some never give up."""

from __future__ import annotations

import os

from crosshook.runtime import state
from crosshook.runtime.decision import DENY, Decision

TYPE_CHECKING = False
if TYPE_CHECKING:
    from crosshook.runtime.call import Call

MAX_REFUSALS = 8


class StopCount:
    def __init__(self, base: str, call: Call) -> None:
        session = f"{call.dialect.agent} {call.event_name} {call.text('session_id')}"
        self._path = os.path.join(state.state_folder(base), "stops", state.checksum(session.encode("utf-8", "replace")))
        flag, count = call.value("stop_active"), call.value("loop_count")
        self._agent_says = flag is not None or count is not None
        fresh_turn = self._agent_says and not flag and not count
        try:
            self.refusals = 0 if fresh_turn else os.stat(self._path).st_size
        except OSError:
            self.refusals = 0

    def told(self, call: Call) -> Call:
        return call if self._agent_says else call.knowing(stop_active=self.refusals > 0)

    def capped(self, decision: Decision) -> Decision:
        if decision.outcome == DENY and self.refusals >= MAX_REFUSALS:
            note = f"the agent may stop after {MAX_REFUSALS} refusals in a row"
            decision = Decision.warn(f"{decision.reason or ''} (crosshook: {note})".strip(), decision.evidence)
            decision.degraded = (note,)
        try:
            if decision.outcome == DENY:
                os.makedirs(os.path.dirname(self._path), 0o700, exist_ok=True)
                with open(self._path, "wb") as file:
                    file.write(b"." * (self.refusals + 1))
            else:
                os.unlink(self._path)
        except OSError:
            pass
        return decision
