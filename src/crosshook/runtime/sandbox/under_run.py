"""What any hook adds while its agent is under `crosshook run`."""

from __future__ import annotations

import os

from crosshook.runtime import fastjson
from crosshook.runtime.decision import DENY, Decision, joined
from crosshook.runtime.engine.degrading import degraded, replaces_output
from crosshook.runtime.event import PRE_TOOL
from crosshook.runtime.store.folders import REFUSALS, walls_file

TYPE_CHECKING = False
if TYPE_CHECKING:
    from crosshook.runtime.codec.call import Call
    from crosshook.runtime.engine.trace import Trace
    from crosshook.runtime.store.records import Walls

_FILE_TOOLS = ("write", "edit", "read")


def explain(trace: Trace, call: Call) -> None:
    """A file tool is stopped before it fails, since many agents give a hook no say after a failure."""
    event, is_before = trace.event, call.event_name == PRE_TOOL
    if is_before and (event.kind not in _FILE_TOOLS or trace.decision.outcome == DENY):
        return
    if not is_before and event.kind != "shell":
        return
    from crosshook.runtime.sandbox.explaining import explanation, explanations

    walls: Walls = fastjson.load_file(walls_file())
    if is_before:
        changes = [each.resolved(event.cwd) for each in event.files]
        ends = [(end, each.action != "read") for each in changes for end in (each.path, each.new_path) if end]
        said = [text for path, writing in ends if (text := explanation(path, walls, writing=writing))]
    else:
        said = explanations(event, walls)
    if not said:
        return
    with open(os.path.join(os.path.dirname(walls_file()), REFUSALS), "a", encoding="utf-8", errors="replace") as file:
        file.writelines(f"{text}\n" for text in said)
    if is_before:
        trace.asked = Decision.deny("\n".join(said), evidence={"rule": "sandbox"})
        trace.decision = degraded(trace.asked, call)
        return
    trace.notices += said
    told = trace.decision.replace(context=joined((trace.decision.context, *said)))
    if told.output is not None or ("context" not in call.spec and replaces_output(call)):
        told = degraded(told.replace(output=told.output or event.output), call)
    trace.decision = told
