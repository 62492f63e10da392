"""The codec's writing half: a decision in the form that the agent honours. No I/O."""

from __future__ import annotations

from crosshook.runtime import fastjson
from crosshook.runtime.decision import (
    ALLOW,
    DENY,
    ESCALATE,
    HALT,
    TRANSFORM,
    VOUCH,
    WARN,
    Decision,
    is_approved_rewrite,
    joined,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from crosshook.runtime.codec.call import Call

MAX_REASON = 5000  # Grok cuts a reply at 64 KiB, and a cut deny is no deny
# Codex takes a deny with no reason for a malformed reply, and runs the call.
_DEFAULT_REASONS = {
    DENY: "A hook denied this.",
    ESCALATE: "A hook asks you to confirm this.",
    TRANSFORM: "A hook rewrote this call.",
    WARN: "A hook warns about this.",
    VOUCH: "A hook approved this.",
    ALLOW: "",
}


class Reply:
    """What the hook's process gives back. `decision` is what it means, after degrading."""

    __slots__ = ("decision", "exit_code", "stderr", "stdout")

    def __init__(self, stdout: str, stderr: str, exit_code: int, decision: Decision) -> None:
        self.stdout = stdout
        self.stderr = stderr
        self.exit_code = exit_code
        self.decision = decision

    def __repr__(self) -> str:
        return f"Reply(stdout={self.stdout!r}, stderr={self.stderr!r}, exit_code={self.exit_code})"


def encode(decision: Decision, call: Call, notice: str | None = None, ending: str | None = None) -> Reply:
    """`decision` is already degraded. `notice` is a word to the user from crosshook, and `ending` closes a deny."""
    outcome, spec = decision.outcome, call.spec
    reason = (decision.reason or "").strip() or _DEFAULT_REASONS[outcome]
    # That a vouch did not skip the prompt is plain from the prompt.
    lost_vouch = isinstance(decision.evidence, dict) and decision.evidence.get("degraded_from") == VOUCH
    has_news = outcome == WARN or (outcome in (TRANSFORM, ALLOW) and decision.reason) or decision.degraded
    worth_showing = has_news and not (lost_vouch and len(decision.degraded) == 1)
    warning = joined((reason if worth_showing and outcome not in (DENY, ESCALATE) else None, notice))
    wanted = ["escalate_rewritten" if outcome == ESCALATE and decision.updated_input is not None else outcome]
    if is_approved_rewrite(decision) and call.dialect.data.get("vouches_rewritten"):
        wanted.append(VOUCH)
    if outcome == DENY:
        reason = joined((reason, decision.context, None if WARN in spec else notice, ending)) or reason
    elif decision.context:
        wanted.insert(0, "context")
    if warning:
        wanted.insert(0, WARN)
    if outcome in (DENY, WARN, TRANSFORM) and isinstance(decision.evidence, dict) and decision.evidence.get(HALT):
        wanted.append(HALT)
    values: dict[str, Any] = {
        "$event": call.native,
        "$reason": _clean(reason, MAX_REASON),
        "$warning": _clean(warning or "", MAX_REASON),
        "$context": _clean(decision.context or ""),
        "$input": decision.updated_input,
    }
    if decision.output is not None:
        from crosshook.runtime.codec.results import with_text

        output = _clean(decision.output) or "(no output)"
        own_keys = call.dialect.data.get("output_keys", ())
        values |= {"$output": output, "$result": with_text(call.value("output"), output, own_keys)}
    body: dict[str, Any] = {}
    for name in (ALLOW, *wanted):
        _merge(body, call.dialect.form(spec, name) or {}, values)
    exit_code = body.pop("$exit", 0)
    stderr = body.pop("$stderr", "" if WARN in spec else values["$warning"])
    plain = body.pop("$stdout", None)
    if plain is not None:
        stdout = " ".join(plain.split()).encode("ascii", "backslashreplace").decode()
    else:
        stdout = fastjson.dumps(body) if body or ALLOW in spec else ""
    return Reply(stdout, stderr, exit_code, decision)


def _merge(body: dict[str, Any], form: dict[str, Any], values: dict[str, Any]) -> None:
    for key, part in form.items():
        if isinstance(part, dict):
            _merge(body.setdefault(key, {}), part, values)
        elif isinstance(part, list):
            for item in part:
                body.setdefault(key, []).append({})
                _merge(body[key][-1], item, values)
        elif part == "$reason" and key in body and body[key] == values["$warning"]:  # one place for both
            body[key] = joined((body[key], values[part]))
        else:
            body[key] = values.get(part, part)


def _clean(text: str, limit: int | None = None) -> str:
    """A lone surrogate makes the reply invalid JSON to agents written in Rust, which then run the call."""
    if limit and len(text) > limit:
        text = f"{text[: limit // 2]} [...] {text[-limit // 2 :]}"
    return text.encode("utf-8", "replace").decode()
