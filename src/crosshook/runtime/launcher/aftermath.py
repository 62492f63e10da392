"""Whether a call concerns a stop, a grant or an approval. Its modules are loaded only for a call that needs them."""

from __future__ import annotations

import os
import time

from crosshook.runtime.codec.events import event_of
from crosshook.runtime.decision import DENY, ESCALATE, VOUCH, Decision
from crosshook.runtime.engine.degrading import degraded
from crosshook.runtime.event import GATE_EVENTS, PERMISSION_REQUEST, PRE_TOOL, PROMPT_SUBMIT, STOP_EVENTS
from crosshook.runtime.store.folders import state_home

TYPE_CHECKING = False
if TYPE_CHECKING:
    from crosshook.runtime.codec.call import Call
    from crosshook.runtime.engine.compiled import CompiledHook
    from crosshook.runtime.engine.trace import Trace
    from crosshook.runtime.launcher.runner import Runner

_QUOTING = str.maketrans("", "", "\"'\\")
_PUNCTUATION = "`'\".! \t\r\n"


def refuse_self_grant(trace: Trace, call: Call) -> None:
    from crosshook.runtime.launcher.self_granting import REFUSAL

    trace.asked = Decision.deny(REFUSAL)
    trace.decision = degraded(trace.asked, call)


def involve_the_person(trace: Trace, call: Call, due: list[CompiledHook], runner: Runner) -> None:
    hooks, name = runner.hooks, call.event_name
    if runner.trial:
        return
    if name in GATE_EVENTS and trace.decision.outcome in (DENY, ESCALATE):
        from crosshook.runtime.launcher.person import settle_stop

        settle_stop(trace, call, due, hooks, runner.project_of(trace.event))
    elif name == PROMPT_SUBMIT and (stop_id := _allowed_in(trace.event.prompt or "")):
        from crosshook.runtime.launcher.person import hear_reply

        hear_reply(trace, call, stop_id)
    elif name in STOP_EVENTS and trace.decision.outcome == DENY:
        from crosshook.runtime.launcher.self_granting import note_ids_passed_on

        note_ids_passed_on(f"{trace.decision.reason} {trace.decision.context}")
    elif call.dialect.data.get("vouches_when_asking") and (trace.asked.outcome == VOUCH or name == PERMISSION_REQUEST):
        from crosshook.runtime.launcher.person import give_kept_vouch, keep_vouch

        give_kept_vouch(trace, call) if name == PERMISSION_REQUEST else keep_vouch(trace)


def is_self_granting(call: Call, runner: Runner) -> bool:
    """A close look is taken while a stop can be lifted, or if the call may name us or our store."""
    if call.event_name != PRE_TOOL or runner.obstacle:
        return False
    text = str(call.arguments())
    words = text.translate(_QUOTING).lower() if len(text) < 100_000 else text
    suspect = any(word in words for word in ("crosshook", "local/state", "state_home"))
    on_file = _a_stop_is_waiting()
    if not (suspect or on_file):
        return False
    from crosshook.runtime.launcher import self_granting

    event, effects = event_of(call), None
    if suspect or event.kind == "shell":
        from crosshook.runtime.effects.account import Effects

        effects = Effects(event, runner.project_of(event))
    if on_file and not runner.trial:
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
