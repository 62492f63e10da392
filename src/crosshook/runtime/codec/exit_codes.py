"""How a shell call ended. Nothing that the command itself has printed is taken for the agent's word."""

from __future__ import annotations

from crosshook.runtime.codec.payload import lookup
from crosshook.runtime.codec.results import as_text, unwrapped
from crosshook.runtime.event import POST_TOOL, TOOL_FAILURE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from crosshook.runtime.codec.call import Call

_KEYS = ("exit_code", "exitCode", "returncode", "metadata.exit", "details.exitCode")


def exit_code(call: Call) -> int | None:
    data, result = call.dialect.data, _result(call)
    facts = data.get("exit_code", {})
    places = [lookup(result, key) for key in _KEYS] + [lookup(call.payload, key) for key in facts.get("at", ())]
    code = next((each for each in places if type(each) is int), None)
    is_a_success = "zero_unless" in facts and call.event_name == POST_TOOL and call.dialect.natives(TOOL_FAILURE)
    if code is None and "in_text" in facts and not (is_a_success and "becomes" not in call.spec):
        import re

        found = re.findall(facts["in_text"], as_text(result, data.get("output_keys", ())) or "")
        code = int(found[-1]) if found else None
    if code is None and "zero_unless" in facts and call.event_name == POST_TOOL:
        code = None if any(lookup(call.payload, key) for key in facts["zero_unless"]) else 0
    if code is None and facts.get("in_transcript"):
        from crosshook.runtime.transcripts import reader_of

        code = reader_of(call.dialect.agent, "exit_code")(call.text("transcript_path"), call.text("tool_use_id"))
    return code


def _result(call: Call) -> object:
    """As the agent gave it, whatever a hook has put in its place."""
    value = type(call)(call.dialect, call.payload, call.native).value("output")
    return unwrapped(value) if call.dialect.data.get("json_output") else value
