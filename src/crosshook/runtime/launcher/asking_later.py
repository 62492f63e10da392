"""For an agent that can ask only at a second event of a shell call. The first judges, and the second is told."""

from __future__ import annotations

import hashlib
import os
import time

from crosshook.runtime import fastjson
from crosshook.runtime.codec.events import shared_event
from crosshook.runtime.decision import ALLOW, DENY, ESCALATE, TRANSFORM, Decision
from crosshook.runtime.engine.degrading import degraded
from crosshook.runtime.store.folders import forget_old_files, make_private_folder, replace_text, state_folder

TYPE_CHECKING = False
if TYPE_CHECKING:
    from crosshook.runtime.codec.call import Call
    from crosshook.runtime.engine.hooklist import HookList
    from crosshook.runtime.engine.trace import Trace

_FOLLOWS_WITHIN = 600  # seconds


class TwoEvents:
    """`call` is the one to judge. At the first event it says that the agent can ask, if the second is wired."""

    def __init__(self, hooks: HookList, call: Call, *, trial: bool) -> None:
        self._hooks, self._given, self._trial = hooks, call, trial
        self._is_first = "asks_at" in call.spec
        self._is_own = call.dialect.agent == hooks.entry
        is_shell = self._is_first and self._is_own and call.tool_spec()["kind"] == "shell"
        self._asks_later = is_shell and hooks.has_native_entry(hooks.entry, call.spec["asks_at"])
        self.call = call.overriding(asks_later=True) if self._asks_later else call

    def verdict_left(self) -> Decision | None:
        """None if the call is still to be judged. An agent that borrows this entry has had its answer at the first."""
        if self._is_first or not self._is_own:
            return None if self._is_first else Decision(ALLOW)
        left = None if self._trial else _take(self._file_for(self._given))
        return Decision(left[1], left[2]) if left and 0 <= time.time() - left[0] < _FOLLOWS_WITHIN else None

    def leave_verdict(self, trace: Trace) -> Decision:
        """Gives what to answer now. An ask that cannot be left for the second event is a deny."""
        decision, asks = trace.decision, trace.decision.outcome == ESCALATE
        if not self._asks_later:
            return decision
        rewritten = decision.updated_input
        path = self._file_for(self._given if rewritten is None else self._given.overriding(input=rewritten))
        try:
            if not self._trial:
                _leave(path, decision)
        except OSError:
            trace.decision = degraded(trace.asked, self._given) if asks else decision
            return trace.decision
        return Decision(ALLOW if rewritten is None else TRANSFORM, None, rewritten) if asks else decision

    def _file_for(self, call: Call) -> str:
        event, hooks = shared_event(call), self._hooks
        about = [hooks.folder, event.session_id, event.command, os.path.realpath(event.workdir or event.cwd or ".")]
        name = hashlib.sha256(ascii(about).encode()).hexdigest()
        return os.path.join(state_folder(hooks.project_of(call)), "verdicts", name)


def _leave(path: str, decision: Decision) -> None:
    _take(path)  # that of an earlier call, which another hook stopped
    if decision.outcome != DENY:
        make_private_folder(os.path.dirname(path))
        forget_old_files(os.path.dirname(path))
        said = [ESCALATE, decision.reason] if decision.outcome == ESCALATE else [ALLOW, None]
        replace_text(path, fastjson.dumps([time.time(), *said]))


def _take(path: str) -> tuple[float, str, str | None] | None:
    try:
        when, outcome, reason = fastjson.load_file(path)
        os.unlink(path)
    except (OSError, ValueError, TypeError):
        return None
    return when, outcome, reason
