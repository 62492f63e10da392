"""What a reply means to the agent that gets it."""

from __future__ import annotations

from crosshook.runtime import fastjson
from crosshook.runtime.codec import dialect as dialects
from crosshook.runtime.codec.results import as_text
from crosshook.runtime.decision import ALLOW, DENY, ESCALATE, TRANSFORM, VOUCH, WARN, Decision

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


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
