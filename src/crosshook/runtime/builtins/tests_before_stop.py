"""Keeps the agent working while the tests fail, up to a cap."""

from __future__ import annotations

from crosshook.runtime import testrun
from crosshook.runtime.decision import Decision
from crosshook.runtime.tally import Tally

TYPE_CHECKING = False
if TYPE_CHECKING:
    from crosshook.runtime.event import Event
    from crosshook.runtime.setting import Setting

EVENTS = ("stop",)
TIMEOUT = testrun.TIMEOUT
TABLE = "tests"

DEFAULT_MAX_REFUSALS = 3


def handle(event: Event, setting: Setting) -> Decision | None:
    if event.event not in ("stop", "subagent_stop") or (event.status or "").lower() in ("aborted", "error"):
        return None
    command = testrun.command_for(setting)
    if command is None:
        return Decision.warn(f"tests-before-stop: {testrun.NO_COMMAND}")
    failure = testrun.failure(command, setting, setting.root)
    refusals = Tally(setting.root, "tests-before-stop", event.agent, event.session_id)
    cap = setting.table.get("max_refusals", DEFAULT_MAX_REFUSALS)
    if failure and refusals.count() < cap:
        if not setting.trial:
            refusals.add()
        return Decision.deny(f"Make the tests pass before you finish. {failure}", {"rule": "tests-before-stop"})
    refusals.clear()
    return Decision.warn(f"The tests still fail after {cap} more tries. {failure}") if failure else None
