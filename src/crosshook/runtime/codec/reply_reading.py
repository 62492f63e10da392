"""What a reply means: to the agent that gets it, and from a script that was written for one agent's protocol."""

from __future__ import annotations

import re

from crosshook.runtime import fastjson
from crosshook.runtime.codec import dialect as dialects
from crosshook.runtime.codec.payload import as_text, lookup
from crosshook.runtime.decision import ALLOW, DENY, ESCALATE, TRANSFORM, VOUCH, WARN, Decision, joined
from crosshook.runtime.event import STOP_EVENTS
from crosshook.runtime.failure import Failure

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

    from crosshook.runtime.codec.call import Call

_BLOCKING_STATUS = 2
_DENY_IN_BROKEN_JSON = r'"\w*(?:[dD]ecision|permission)"\s*:\s*"(?:deny|block)"'


def read_reply(agent: str, native: str, stdout: str, stderr: str = "", exit_code: int = 0) -> Decision:
    """Output in no form that the agent honours reads as allow, as it would to the agent."""
    dialect = dialects.load(agent)
    spec = dialect.spec(native)
    try:
        body = fastjson.loads(stdout)
    except ValueError:
        body = None
    said = {**(body if isinstance(body, dict) else {}), "$exit": exit_code, "$stderr": stderr, "$stdout": stdout}
    values: dict[str, Any] = {}
    matched = []
    for name in (DENY, "escalate_rewritten", ESCALATE, TRANSFORM, WARN, VOUCH, "context"):
        found: dict[str, Any] = {}
        form = dialect.form(spec, name)
        if form and _matches({"$exit": 0, **form}, said, found):
            matched.append(ESCALATE if name == "escalate_rewritten" else name)
            values = {**found, **values}
    replaced = values.get("$output") or as_text(values.get("$result"))
    if replaced is not None and DENY not in matched:
        return Decision.transform(output=replaced)
    outcome = next((name for name in matched if name != "context"), ALLOW)
    reason = values.get("$reason") or values.get("$warning")
    return Decision(outcome, reason and reason.strip(), values.get("$input"), None, values.get("$context"))


def _matches(form: Any, value: Any, found: dict[str, Any]) -> bool:
    if isinstance(form, dict):
        return isinstance(value, dict) and all(_matches(part, value.get(key), found) for key, part in form.items())
    if isinstance(form, list):
        return (
            isinstance(value, list) and len(value) >= len(form) and all(map(_matches, form, value, [found] * len(form)))
        )
    if isinstance(form, str) and form.startswith("$"):
        if form in found:  # a second copy is for the person to see, and the reply holds without it
            return True
        found[form] = value
        return bool(value)
    return bool(form == value)


def script_decision(call: Call, status: int, stdout: str, stderr: str) -> Decision:
    """Silence is no objection. Raises Failure for what that agent would call an error of the hook."""
    body = _object_in(stdout)
    try:
        said = _read(call, body or {})
    except ValueError:  # a changed input that holds NaN, which only Python takes for JSON
        if status != _BLOCKING_STATUS:
            raise Failure("printed a reply that is not valid JSON") from None
        said = Decision.allow()
    if status == _BLOCKING_STATUS or said.outcome == DENY:
        reason = joined((said.reason, stderr.strip() if status else None))
        return Decision(DENY if DENY in call.spec else WARN, reason, context=said.context)
    if body is None and re.search(_DENY_IN_BROKEN_JSON, stdout):  # such as a command pasted in unescaped
        return Decision.deny("The hook denied this, though its reply is not valid JSON.")
    if status:
        missing = status in (126, 127)
        raise Failure(
            "could not run: a program is missing or not executable" if missing else f"exited with status {status}"
        )
    if body is None and stdout.lstrip().startswith("{"):
        raise Failure("printed a reply that is not valid JSON")
    if body is None and call.event_name in call.dialect.data.get("scripts", {}).get("text_is_context", ()):
        return Decision.allow(context=stdout.strip() or None)
    return said


def _object_in(stdout: str) -> dict[str, Any] | None:
    """The whole output, or else its last line: a shell's profile may have printed first."""
    for text in (stdout, stdout.strip().rpartition("\n")[2]):
        try:
            value = fastjson.loads(text)
        except ValueError:
            continue
        return value if isinstance(value, dict) else None
    return None


def _read(call: Call, body: dict[str, Any]) -> Decision:
    leaves = {name: list(_leaves(call, name)) for name in (DENY, ESCALATE, TRANSFORM, WARN, VOUCH, "context")}
    values: dict[str, Any] = {}
    for path, role in (leaf for name in ("context", WARN, TRANSFORM, DENY, ESCALATE, VOUCH) for leaf in leaves[name]):
        is_context = role == "$reason" and (path, "$context") in leaves["context"]
        if str(role).startswith("$") and not is_context and lookup(body, path):
            values.setdefault(role, lookup(body, path))

    def says(outcome: str) -> bool:
        fixed = [(path, value) for path, value in leaves[outcome] if not str(value).startswith("$")]
        if any(str(lookup(body, path)).lower() == str(value).lower() for path, value in fixed):
            return True
        # Some agents take any follow-up message for a refusal to stop.
        own = call.dialect.form(call.spec, outcome) or {}
        return (
            outcome == DENY
            and call.event_name in STOP_EVENTS
            and [*own.values()] == ["$reason"]
            and bool(lookup(body, *own))
        )

    rewritten = values.get("$input") if isinstance(values.get("$input"), dict) else None
    reason, warning, context = (values.get(role) for role in ("$reason", "$warning", "$context"))
    if says(DENY) or says(ESCALATE):
        outcome = DENY if says(DENY) else ESCALATE
        return Decision(outcome, reason or warning, rewritten if outcome == ESCALATE else None, context=context)
    if "$result" in values or ("$output" in values and says(TRANSFORM)):
        return Decision.transform(output=as_text(values.get("$result") or values["$output"]), context=context)
    if rewritten is not None:
        return Decision(TRANSFORM, warning, rewritten, context=context)
    if says(VOUCH) and not warning:
        return Decision.vouch(reason, context=context)
    return Decision(WARN if warning else ALLOW, warning, context=context)


def _leaves(call: Call, name: str) -> Iterator[tuple[str, Any]]:
    """Each place in the forms that mean this answer, and the value or the `$role` that stands there."""
    others = call.dialect.data.get("scripts", {}).get("also_reads", {}).get(name, [])
    # At a stop, `continue: false` would mean the opposite of a deny.
    others = [form for form in others if not ("continue" in form and call.event_name in STOP_EVENTS)]
    waiting = [("", form) for form in (call.dialect.form(call.spec, name) or {}, *others)]
    for prefix, form in waiting:
        for key, part in form.items():
            if isinstance(part, dict):
                waiting.append((f"{prefix}{key}.", part))
            elif not key.startswith("$") and not isinstance(part, list):
                yield prefix + key, part
