"""Adds to our reply what scripts have said in the caller's own protocol, and we do not model."""

from __future__ import annotations

from crosshook.runtime import fastjson
from crosshook.runtime.codec.payload import lookup
from crosshook.runtime.decision import ALLOW, DENY, ESCALATE, TRANSFORM, VOUCH

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import Any

    from crosshook.runtime.codec.call import Call
    from crosshook.runtime.codec.reply import Reply
    from crosshook.runtime.engine.trace import Trace
    from crosshook.runtime.launcher.foreign import ForeignRun

_SPECIFIC = "hookSpecificOutput"


def hand_on(reply: Reply, call: Call, trace: Trace, scripts: Mapping[str, ForeignRun]) -> None:
    """Never beside another hook's objection or change, which an agent may drop over one key that it dislikes."""
    runs = [run for run in trace.runs if run.decision and not run.observed]
    answers = [each for run in runs if run.name in scripts for each in scripts[run.name].answers]
    changing = [run for run in runs if run.decision and run.decision.outcome in (DENY, ESCALATE, TRANSFORM)]
    is_alone = all(run.name in scripts and scripts[run.name].answers for run in changing) and len(changing) <= 1
    is_json = reply.stdout[:1] in ("", "{") and not reply.exit_code
    if not (answers and is_alone and is_json) or call.dialect.data.get("refuses_unknown_keys"):
        return
    body, outcome = fastjson.loads(reply.stdout or "{}"), reply.decision.outcome
    if outcome in (DENY, ESCALATE):
        deferring = any(lookup(whole, f"{_SPECIFIC}.permissionDecision") == "defer" for whole, _ in answers)
        if deferring and call.dialect.data.get("defers") and not any(run.failure for run in trace.runs):
            body[_SPECIFIC] = {"hookEventName": call.native, "permissionDecision": "defer"}
    else:
        for _, unread in answers:
            _add(body, unread, call.native, approved=outcome == VOUCH)
    reply.stdout = fastjson.dumps(body) if body or ALLOW in call.spec else ""


def _add(body: dict[str, Any], more: dict[str, Any], native: str | None, *, approved: bool) -> None:
    for key, value in more.items():
        if key == "decision" and not approved:  # what stands beside an approval counts only with it
            continue
        if isinstance(value, dict) and key in (_SPECIFIC, "decision"):
            _add(body.setdefault(key, {"hookEventName": native}), value, native, approved=approved)
        else:
            body.setdefault(key, value)
