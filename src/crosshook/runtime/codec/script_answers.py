"""What the answer of a script means, which was written for one agent's protocol."""

from __future__ import annotations

import re

from crosshook.runtime import fastjson
from crosshook.runtime.codec.payload import lookup
from crosshook.runtime.codec.results import as_text
from crosshook.runtime.decision import ALLOW, APPROVED, DENY, ESCALATE, HALT, TRANSFORM, VOUCH, WARN, Decision, joined
from crosshook.runtime.event import POST_TOOL, STOP_EVENTS, TOOL_FAILURE
from crosshook.runtime.failure import Failure

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

    from crosshook.runtime.codec.call import Call

_BLOCKING_STATUS = 2
_DENY_IN_BROKEN_JSON = r'"\w*(?:[dD]ecision|permission)"\s*:\s*"(?:deny|block)"'
_WEAKEST_FIRST = ("context", WARN, "prompt", TRANSFORM, DENY, HALT, ESCALATE, VOUCH)


class ScriptAnswer:
    """`body` is its JSON. `message` is for the person, beside an approval. `prompt` is to replace the person's."""

    __slots__ = ("body", "decision", "message", "prompt")

    def __init__(self, decision: Decision, message: str | None = None, prompt: str | None = None) -> None:
        self.decision, self.message, self.prompt = decision, message, prompt
        self.body: dict[str, Any] = {}


def script_answer(call: Call, status: int, stdout: str, stderr: str) -> ScriptAnswer:
    """Silence is no objection. Raises Failure for what that agent would call an error of the hook."""
    scripts = call.dialect.data.get("scripts", {})
    if scripts.get("reads_either_stream") and not stdout.strip() and _object_in(stderr) is not None:
        stdout, stderr = stderr, ""
    body = _object_in(stdout)
    try:
        answer = _read(call, body or {})
    except ValueError:  # a changed input that holds NaN, which only Python takes for JSON
        if status != _BLOCKING_STATUS:
            raise Failure("printed a reply that is not valid JSON") from None
        answer = ScriptAnswer(Decision.allow())
    answer.body, said = body or {}, answer.decision
    text = (stdout.strip() or stderr.strip()) if scripts.get("reads_either_stream") and body is None else ""
    if status == _BLOCKING_STATUS or said.outcome == DENY or (status > 1 and text):
        answer.decision = _refusal(call, said, joined((said.reason, text or stderr.strip() if status else None)))
    elif body is None and re.search(_DENY_IN_BROKEN_JSON, stdout):  # such as a command pasted in unescaped
        answer.decision = Decision.deny("The hook denied this, though its reply is not valid JSON.")
    elif status and (said.outcome in (ALLOW, VOUCH) and not said.context):
        missing = "could not run: a program is missing or not executable"
        raise Failure(missing if status in (126, 127) else f"exited with status {status}")
    elif body is None and stdout.lstrip().startswith("{"):
        raise Failure("printed a reply that is not valid JSON")
    elif body is None and call.event_name in scripts.get("text_is_context", ()):
        answer.decision = Decision.allow(context=stdout.strip() or None)
    return answer


def _refusal(call: Call, said: Decision, reason: str | None) -> Decision:
    """Some agents put the reason in the place of a tool's output, which is their way to hide it."""
    after_a_tool = call.event_name in (POST_TOOL, TOOL_FAILURE)
    hides = after_a_tool and "decision" in (call.dialect.form(call.spec, TRANSFORM) or {})
    output = (reason or "A hook withheld this output.") if hides else said.output
    outcome = DENY if DENY in call.spec or hides else WARN
    return Decision(outcome, reason, None, said.evidence, said.context, output=output)


def _object_in(stdout: str) -> dict[str, Any] | None:
    """The whole output, or else its last line: a shell's profile may have printed first."""
    for text in (stdout, stdout.strip().rpartition("\n")[2]):
        try:
            value = fastjson.loads(text)
        except ValueError:
            continue
        return value if isinstance(value, dict) else None
    return None


def _read(call: Call, body: dict[str, Any]) -> ScriptAnswer:
    leaves = {name: list(_leaves(call, name)) for name in _WEAKEST_FIRST}
    values: dict[str, Any] = {}
    for path, role in (leaf for name in _WEAKEST_FIRST for leaf in leaves[name]):
        is_context = role == "$reason" and (path, "$context") in leaves["context"]
        found = lookup(body, path)
        if str(role).startswith("$") and not is_context and (found or (role == "$result" and found is not None)):
            values.setdefault(role, found)

    def says(outcome: str) -> bool:
        fixed = [(path, value) for path, value in leaves[outcome] if not str(value).startswith("$")]
        return any(str(lookup(body, path)).lower() == str(value).lower() for path, value in fixed)

    rewritten = values.get("$input") if isinstance(values.get("$input"), dict) else None
    reason, warning, context = (values.get(role) for role in ("$reason", "$warning", "$context"))
    output = as_text(values["$result"]) if "$result" in values else values.get("$output") if says(TRANSFORM) else None
    if call.event_name in STOP_EVENTS:
        return ScriptAnswer(_at_a_stop(call, body, says(DENY), says(HALT), values))
    if says(DENY) or says(HALT):
        evidence = {HALT: True} if says(HALT) else None
        return ScriptAnswer(Decision(DENY, reason or warning, None, evidence, context, output=output))
    if says(ESCALATE):
        return ScriptAnswer(Decision(ESCALATE, reason or warning, rewritten, context=context))
    if output is not None:
        return ScriptAnswer(Decision.transform(output=output, context=context), warning)
    approves = says(VOUCH) and VOUCH in call.spec
    if rewritten is not None:
        return ScriptAnswer(Decision(TRANSFORM, warning, rewritten, {APPROVED: True} if approves else None, context))
    if approves:
        return ScriptAnswer(Decision.vouch(reason, context=context), warning)
    return ScriptAnswer(Decision(WARN if warning else ALLOW, warning, context=context), prompt=values.get("$prompt"))


def _at_a_stop(call: Call, body: dict[str, Any], denies: bool, halts: bool, values: dict[str, Any]) -> Decision:
    """A halt outranks a refusal to stop. Some agents take any message for the model as such a refusal."""
    reason, warning, context = (values.get(role) for role in ("$reason", "$warning", "$context"))
    own = call.dialect.form(call.spec, DENY) or {}
    follows_up = [*own.values()] == ["$reason"] and lookup(body, *own)
    goes_on = context and call.dialect.data.get("context_prolongs")
    if not halts and (denies or follows_up or goes_on):
        return Decision(DENY, reason or warning, context=context) if denies or follows_up else Decision(DENY, context)
    return Decision(WARN if warning else ALLOW, warning, context=context)


def unread(call: Call, body: dict[str, Any]) -> dict[str, Any]:
    """The part of an answer for which we have no reply of our own at this event."""
    read = {path for name in _WEAKEST_FIRST if name not in (TRANSFORM, "prompt") for path, _ in _leaves(call, name)}
    own = {path for path, _ in _leaves(call, TRANSFORM, also=False)} | {"hookSpecificOutput.hookEventName"}
    return _without(body, read | own, "")


def _without(body: dict[str, Any], paths: set[str], prefix: str) -> dict[str, Any]:
    kept = {}
    for key, value in body.items():
        if isinstance(value, dict) and any(path.startswith(f"{prefix}{key}.") for path in paths):
            value = _without(value, paths, f"{prefix}{key}.") or None
        if value is not None and prefix + key not in paths:
            kept[key] = value
    return kept


def _leaves(call: Call, name: str, *, also: bool = True) -> Iterator[tuple[str, Any]]:
    """Each place in the forms that mean this answer, and the value or the `$role` that stands there."""
    others = call.dialect.data.get("scripts", {}).get("also_reads", {}).get(name, []) if also else []
    # At a stop, `continue: false` would mean the opposite of a deny.
    others = [form for form in others if not (name == DENY and "continue" in form and call.event_name in STOP_EVENTS)]
    waiting = [("", form) for form in (call.dialect.form(call.spec, name) or {}, *others)]
    for prefix, form in waiting:
        for key, part in form.items():
            if isinstance(part, dict):
                waiting.append((f"{prefix}{key}.", part))
            elif not key.startswith("$") and not isinstance(part, list):
                yield prefix + key, part
