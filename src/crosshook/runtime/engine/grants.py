"""A person's part in a stop: it is noted for `why`, a grant lifts it, and a reply in the chat makes a grant."""

from __future__ import annotations

import hashlib
import time

from crosshook.runtime import fastjson
from crosshook.runtime.checksum import checksum
from crosshook.runtime.decision import ALLOW, DENY, ESCALATE, TRANSFORM, VOUCH, Decision, joined
from crosshook.runtime.engine import ancestry
from crosshook.runtime.engine.degrading import degraded
from crosshook.runtime.event import PRE_TOOL
from crosshook.runtime.store import answers

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

    from crosshook.runtime.codec.call import Call
    from crosshook.runtime.engine.compiled import CompiledHook
    from crosshook.runtime.engine.hooklist import HookList
    from crosshook.runtime.engine.trace import HookRun, Trace
    from crosshook.runtime.event import Event
    from crosshook.runtime.store.records import Stop, StoppingHook

# What a model says about a call, and words anew when it tries again.
_DESCRIBING = ("description", "explanation", "instruction", "justification", "reason", "summary", "goal")
_VOUCH_SECONDS = 60
_INNER_CALL_SECONDS = 600


def settle_stop(trace: Trace, call: Call, due: Sequence[CompiledHook], hooks: HookList, root: str) -> None:
    """For a gate that denies or asks: asks where it can after all, lifts the stop, or notes it and says how to."""
    fingerprint = _fingerprint(trace.event)
    liftable = is_liftable(trace, due) and hooks.allows_lifting(root)
    if liftable and _lift(trace, call, fingerprint, hooks):
        return
    if "asks_at_a_terminal" in call.dialect.data and trace.asked.outcome != DENY and ancestry.is_attended(call.dialect):
        trace.decision = degraded(trace.asked, call.overriding(attended=True))
    if trace.decision.outcome != DENY:
        return
    stop = _stop(trace, due, hooks, root, fingerprint, liftable)
    try:
        answers.note_stop(stop)
    except OSError as error:
        lost = f"crosshook: this stop could not be noted ({error.strerror}), so nobody can allow it."
        trace.notices += [lost] if liftable else []
        return
    if liftable:
        by_reply = f'reply "allow {stop["id"]}", or ' if "replies_unless" in call.dialect.data else ""
        trace.ending = (
            f"To let this one call through, the user can {by_reply}run in a terminal: crosshook allow {stop['id']}"
        )
        trace.notices += [trace.ending] if call.dialect.data.get("shows_one_line") else []


def hear_reply(trace: Trace, call: Call, stop_id: str) -> None:
    """For a prompt that says `allow ID` and nothing else."""
    stops = answers.latest_stops(stop_id)
    try:
        if stops and not _is_the_persons(call, stops[-1]):
            raise answers.NotGranted(f"that reply does not count here. In a terminal, run: crosshook allow {stop_id}")
        given = answers.grant(stop_id, "reply")
    except (answers.NotGranted, OSError) as error:
        trace.notices.append(f"crosshook: {error}")
        context = f"crosshook has allowed nothing: {error}"
    else:
        trace.grant = stop_id
        trace.notices.append(f"crosshook: allowed once: {given['call']}")
        context = "The user has allowed the stopped call. Make that call again, exactly as it was."
    if "context" in call.spec and trace.decision.outcome != DENY:
        trace.decision = trace.decision.replace(context=joined((trace.decision.context, context)))


def keep_vouch(trace: Trace) -> None:
    """For an agent that takes an approval only when it is about to ask."""
    answers.take_mark(_vouch_mark(trace.event), 0)
    answers.mark(_vouch_mark(trace.event))


def give_kept_vouch(trace: Trace, call: Call) -> None:
    if answers.take_mark(_vouch_mark(trace.event), _VOUCH_SECONDS) and trace.decision.outcome not in (DENY, ESCALATE):
        trace.decision = degraded(Decision(VOUCH), call)


def _vouch_mark(event: Event) -> str:
    return f"vouch.{_digest([event.agent, event.session_id, event.cwd, event.tool, _essence(event)])}"


def _lift(trace: Trace, call: Call, fingerprint: str, hooks: HookList) -> bool:
    scope = checksum(f"{hooks.folder} {hooks.scope} {hooks.entry} {call.native}".encode("utf-8", "replace"))
    session, parent = trace.event.session_id, call.text("parent_tool_use_id")
    # An agent may report a patch inside a shell command as a call of its own, after the command was let through.
    if parent and answers.take_mark(f"inner.{_digest([session, parent, scope])}", _INNER_CALL_SECONDS):
        lifted(trace, "inner")
        return True
    given = answers.use(fingerprint, scope)
    if given:
        lifted(trace, given["id"])
        if "parent_tool_use_id" in call.dialect.fields and trace.event.tool_use_id:
            answers.mark(f"inner.{_digest([session, trace.event.tool_use_id, scope])}")
    return given is not None


def _is_the_persons(call: Call, stop: Stop) -> bool:
    if "replies_unless" not in call.dialect.data or (stop["agent"], stop["session"]) != (
        call.dialect.agent,
        call.text("session_id"),
    ):
        return False
    from_a_subagent = any(call.payload.get(key) for key in call.dialect.data["replies_unless"])
    started_by_it = stop["process"] and ancestry.is_started_by(stop["process"], stop["agent"])
    return bool(stop["session"]) and not (
        from_a_subagent or started_by_it or answers.has_mark(f"{stop['id']}.passed-on")
    )


def _fingerprint(event: Event) -> str:
    subject = [event.mcp_tool or event.tool, _essence(event)] if event.event == PRE_TOOL else event.prompt
    return _digest([event.event, event.cwd, event.mcp_server, subject])


def _essence(event: Event) -> Any:
    """An MCP tool's or an unknown tool's `description` may be its very content."""
    if not isinstance(event.input, dict):
        return event.input
    worded = _DESCRIBING if event.kind not in ("mcp", "other") else ()
    return sorted((key, value) for key, value in event.input.items() if key not in worded)


def _digest(value: Any) -> str:
    return hashlib.sha256(fastjson.dumps(value).encode()).hexdigest()


def _stop(
    trace: Trace, due: Sequence[CompiledHook], hooks: HookList, root: str, fingerprint: str, liftable: bool
) -> Stop:
    from crosshook.runtime.secrets.in_text import redact
    from crosshook.runtime.secrets.known import Known

    known = Known(root, [hooks.data["tables"].get("guard", {}).get("secret_paths", [])])

    def brief(text: str) -> str:
        return redact(text[:20_000], known)[:1000]

    event = trace.event
    subject = event.command if event.kind == "shell" else " ".join(event.paths) or event.url
    objections: list[StoppingHook] = [
        {
            "hook": run.name,
            "builtin": hook.get("builtin"),
            "outcome": run.decision.outcome if run.decision else "broken",
            "reason": brief((run.decision.reason if run.decision else run.failure) or ""),
            "evidence": run.decision.evidence if run.decision and "builtin" in hook else {},
        }
        for hook, run in stopping_runs(trace, due)
    ]
    process = ancestry.agent_process(event.agent) if liftable else None
    return {
        "version": answers.VERSION,
        "id": fingerprint[: answers.ID_LENGTH],
        "time": time.time(),
        "scope": hooks.scope,
        "base": hooks.base,
        "root": root,
        "agent": event.agent,
        "session": event.session_id,
        "process": process[0] if process else None,
        "fingerprint": fingerprint,
        "call": brief(f"{event.tool}: {subject or ''}".rstrip(": ") if event.tool else "a prompt"),
        "liftable": liftable,
        "objections": objections,
    }


def stopping_runs(trace: Trace, hooks: Sequence[CompiledHook]) -> list[tuple[CompiledHook, HookRun]]:
    """The hooks that kept the call from going on as it was, those that broke and blocked it among them."""
    by_name = {hook["name"]: hook for hook in hooks}
    runs = [(by_name[run.name], run) for run in trace.runs if not run.observed]
    return [
        (hook, run)
        for hook, run in runs
        if (run.decision and run.decision.outcome in (DENY, ESCALATE, TRANSFORM))
        or (run.failure and hook["on_error"] == "deny" and not trace.paused)
    ]


def is_liftable(trace: Trace, hooks: Sequence[CompiledHook]) -> bool:
    """A question may be answered, and the guard's own findings overruled. A deny that the team wrote stands."""
    stopping = stopping_runs(trace, hooks)
    return bool(stopping) and all(_may_lift(hook, run) for hook, run in stopping)


def lifted(trace: Trace, grant_id: str) -> None:
    """The call goes on as it was made. What a hook had to tell the model still reaches it."""
    context = trace.asked.context if trace.asked.outcome != DENY else None
    trace.decision = Decision(ALLOW, context=context)
    trace.grant = grant_id


def _may_lift(hook: CompiledHook, run: HookRun) -> bool:
    if run.decision is None or hook.get("final"):
        return False
    evidence = run.decision.evidence if hook.get("builtin") == "guard" else {}
    if evidence.get("final"):
        return False
    return run.decision.outcome != DENY or bool(evidence.get("liftable"))
