"""The codec's writing half: a decision in the form that the agent honours, with a rewrite's arguments. No I/O."""

from __future__ import annotations

from crosshook.runtime import fastjson
from crosshook.runtime.codec import dialect
from crosshook.runtime.codec.arguments import USUAL_KEYS, key_for, patch_text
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
    from crosshook.runtime.codec.specs import Role, ToolSpec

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


def rewritten_arguments(call: Call, decision: Decision) -> Any:
    """None when the call has no one place for what the decision changes, such as `content` in a shell command."""
    arguments, spec = call.arguments(), call.tool_spec()
    if not isinstance(arguments, dict):
        text = decision.command if decision.command is not None else decision.updated_input
        return text if isinstance(text, str) and decision.content is None and decision.path is None else None
    if isinstance(decision.updated_input, str):
        return None
    updated = {**arguments, **(decision.updated_input or {})}
    for field in ("command", "content", "path"):
        value = getattr(decision, field)
        if value is not None:
            key = _key_to_change(field, spec, arguments)
            if key is None:
                return None
            updated[key] = value
    return updated if _is_read_by_the_tool(spec, arguments, updated) else None


def _key_to_change(field: str, spec: ToolSpec, arguments: dict[str, Any]) -> str | None:
    if "language" in spec:  # its command is our own wording of the code
        return None
    is_patch = patch_text(spec, arguments) is not None
    if is_patch or spec["kind"] == "shell":
        return key_for("patch" if is_patch else "command", spec, arguments) if field == "command" else None
    if field == "command" or key_for("edits", spec, arguments):
        return None
    if field == "content":
        return key_for("new", spec, arguments) or key_for("content", spec, arguments)
    return key_for("path", spec, arguments)


def _is_read_by_the_tool(spec: ToolSpec, arguments: dict[str, Any], updated: dict[str, Any]) -> bool:
    """False for another agent's spelling, such as `content` where this tool reads `file_text`: it would be ignored."""
    added = updated.keys() - arguments.keys()
    roles: tuple[Role, ...] = ("command", "path", "content", "new")
    for role in roles:
        own = key_for(role, spec, arguments)
        if own and added and added & _every_name(role) and updated[own] == arguments[own]:
            return False
    return True


def _every_name(role: str) -> set[str]:
    tables = (dialect.load(agent).data.get("argument_names", {}) for agent in dialect.agent_ids())
    return {*USUAL_KEYS[role], *(name for table in tables for name in table.get(role, ()))}
