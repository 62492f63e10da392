"""What `decide` needs beside the call and its hooks: the disk, earlier calls, and what a person has answered."""

from __future__ import annotations

import os
import time

from crosshook.runtime.codec.events import shared_event
from crosshook.runtime.deadline import Deadline
from crosshook.runtime.decision import DENY, ESCALATE, VOUCH, Decision
from crosshook.runtime.engine.degrading import degraded
from crosshook.runtime.event import (
    GATE_EVENTS,
    PERMISSION_REQUEST,
    POST_TOOL,
    PRE_TOOL,
    PROMPT_SUBMIT,
    STOP,
    STOP_EVENTS,
    TOOL_FAILURE,
)
from crosshook.runtime.store.folders import pause_seconds_left, state_home, walls_file

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from crosshook.runtime.codec.call import Call
    from crosshook.runtime.engine.compiled import CompiledHook
    from crosshook.runtime.engine.hooklist import HookList
    from crosshook.runtime.engine.stop_count import StopCount
    from crosshook.runtime.engine.trace import Trace

STALE = "crosshook: {} has changed since the last sync, so the earlier hooks still rule. Run: crosshook sync"
_SELF_GRANT = (
    "crosshook: only the user can allow a stopped call, so this is blocked. Ask them, and wait for their answer."
)
_QUOTING = str.maketrans("", "", "\"'\\")
_PUNCTUATION = "`'\".! \t\r\n"


class Circumstances:
    """Those of a call that nothing came before, as in `replay`. Each hook fails with the `obstacle`, if any."""

    paused = False  # broken gates are skipped
    pausable = True
    repair = "crosshook doctor shows how"  # what a person can do about a broken gate
    obstacle: str | None = None

    def __init__(self, hooks: HookList | None = None) -> None:
        self._list = hooks

    def recalled(self, call: Call, hooks: Sequence[CompiledHook]) -> Call:
        """The call, with what earlier ones tell of it."""
        return call

    def settled(self, trace: Trace, call: Call, hooks: Sequence[CompiledHook]) -> Trace:
        """The trace, once earlier calls and a person's answers have had their say."""
        return trace

    def touches(self, hook: CompiledHook, call: Call) -> tuple[bool, bool]:
        """Whether the call touches the hook's `paths`: surely, and perhaps."""
        if "paths" not in hook or not self._list:
            return True, True
        from crosshook.runtime.engine.selecting import touches

        return touches(hook["paths"], call, self._list.root_of(call))

    def escaped_permission(self, call: Call, rewritten: Call) -> Decision | None:
        if not self._list or rewritten is call or call.event_name != PRE_TOOL or shared_event(call).kind != "shell":
            return None
        from crosshook.runtime.rules.escaping import escaped

        tables = [each.data["tables"].get("permissions", {}) for each in (self._list, *self._list.others(call))]
        return escaped(shared_event(call), shared_event(rewritten), self._list.root_of(call), tables)


class LiveCircumstances(Circumstances):
    """Those of a call that an agent waits for until `ends_at`. In a `trial` no stop is noted, and no grant used."""

    def __init__(self, hooks: HookList, ends_at: float, *, trial: bool) -> None:
        super().__init__(hooks)
        self.hooks, self._ends_at, self._trial = hooks, ends_at, trial
        self.pausable = hooks.scope != "managed"
        self.paused = self.pausable and pause_seconds_left() > 0
        self.repair = hooks.data.get("repair", self.repair)
        self.notices: list[str] = []
        self._stops: StopCount | None = None
        self._grants_itself = False

    def recalled(self, call: Call, hooks: Sequence[CompiledHook]) -> Call:
        with Deadline(self._ends_at - time.monotonic()):
            self._grants_itself = self._is_self_granting(call)
        if stale := self.hooks.stale_source(hooks):
            self.notices.insert(0, STALE.format(stale) + " --user" * (self.hooks.scope == "user"))
        if call.event_name == PRE_TOOL and any("protocol" in h and STOP in h["events"] for h in self.hooks.hooks):
            from crosshook.runtime.engine.stop_count import idle_refusals

            idle_refusals(self.hooks.base, STOP, call).clear()
        if not hooks or call.event_name not in STOP_EVENTS:
            return call
        from crosshook.runtime.engine.stop_count import StopCount

        self._stops = StopCount(self.hooks.base, call)
        return self._stops.with_loop_flag(call)

    def settled(self, trace: Trace, call: Call, hooks: Sequence[CompiledHook]) -> Trace:
        trace.notices += self.notices
        if self._stops:
            theirs = {hook["name"] for hook in hooks if "protocol" in hook}
            ours = (run.decision for run in trace.runs if run.name not in theirs and not run.observed)
            is_a_loop = not any(each and each.outcome == DENY for each in ours)
            trace.decision = self._stops.capped(trace.decision, work_resets=is_a_loop)
        if self._grants_itself:
            trace.asked = Decision.deny(_SELF_GRANT)
            trace.decision = degraded(trace.asked, call)
        elif not self._trial:
            with Deadline(self._ends_at - time.monotonic()):
                self._involve_the_person(trace, call, hooks)
                self._explain_the_sandbox(trace, call)
        return trace

    def _explain_the_sandbox(self, trace: Trace, call: Call) -> None:
        if (
            call.event_name in (PRE_TOOL, POST_TOOL, TOOL_FAILURE)
            and not self.obstacle
            and os.path.exists(walls_file())
        ):
            from crosshook.runtime.sandbox.under_run import explain

            explain(trace, call)

    def _involve_the_person(self, trace: Trace, call: Call, hooks: Sequence[CompiledHook]) -> None:
        name, outcome = call.event_name, trace.decision.outcome
        stop_id = name == PROMPT_SUBMIT and _allowed_in(trace.event.prompt or "")
        approving = trace.asked.outcome == VOUCH or name == PERMISSION_REQUEST
        if not (outcome in (DENY, ESCALATE) or stop_id or approving):
            return
        from crosshook.runtime.engine import grants, self_granting

        if name in GATE_EVENTS and outcome in (DENY, ESCALATE):
            grants.settle_stop(trace, call, hooks, self.hooks, self.hooks.root_of(call))
        elif stop_id:
            grants.hear_reply(trace, call, stop_id)
        elif name in STOP_EVENTS and outcome == DENY:
            self_granting.note_ids_passed_on(f"{trace.decision.reason} {trace.decision.context}")
        elif approving and call.dialect.data.get("vouches_when_asking"):
            grants.give_kept_vouch(trace, call) if name == PERMISSION_REQUEST else grants.keep_vouch(trace)

    def _is_self_granting(self, call: Call) -> bool:
        """A close look is taken while a stop can be lifted, or if the call may name us or our store."""
        if call.event_name != PRE_TOOL or self.obstacle:
            return False
        text = str(call.arguments())
        words = text.translate(_QUOTING).lower() if len(text) < 100_000 else text
        suspect = any(word in words for word in ("crosshook", "local/state", "state_home"))
        on_file = _a_stop_is_waiting()
        if not (suspect or on_file):
            return False
        from crosshook.runtime.effects.call_effects import effects_of
        from crosshook.runtime.engine import self_granting

        event = shared_event(call)
        effects = effects_of(event, self.hooks.root_of(call)) if suspect or event.kind == "shell" else None
        if on_file and not self._trial:
            self_granting.note_ids_passed_on(text, effects)
        return effects is not None and self_granting.grants_itself(effects)


def _a_stop_is_waiting() -> bool:
    try:
        return time.time() - os.stat(os.path.join(state_home(), "answers", "liftable")).st_mtime < 24 * 3600
    except OSError:
        return False


def _allowed_in(prompt: str) -> str | None:
    words = prompt.strip(_PUNCTUATION).lower().split() if len(prompt) < 100 else []
    words = words[1:] if words[:1] == ["crosshook"] else words
    if len(words) != 2 or words[0] != "allow":
        return None
    from crosshook.runtime.store.answers import is_id

    return words[1] if is_id(words[1]) else None
