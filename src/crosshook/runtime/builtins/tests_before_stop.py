"""Keeps the agent working while the tests fail, up to a cap."""

from __future__ import annotations

from crosshook.runtime.builtins import _testrun as testrun
from crosshook.runtime.decision import Decision
from crosshook.runtime.engine.builtin import HookSetup
from crosshook.runtime.event import Event
from crosshook.runtime.store.sessions import Tally

EVENTS = ("stop",)
TIMEOUT = testrun.TIMEOUT
TABLE = "tests"

DEFAULT_MAX_REFUSALS = 3


def handle(event: Event, setup: HookSetup) -> Decision | None:
    if event.event not in ("stop", "subagent_stop") or (event.status or "").lower() in ("aborted", "error"):
        return None
    command = testrun.command_for(setup)
    if command is None:
        return Decision.warn(f"tests-before-stop: {testrun.NO_COMMAND}")
    failure = testrun.failure(command, setup, setup.root)
    refusals = Tally(setup.root, "tests-before-stop", event.agent, event.session_id)
    cap = setup.table.get("max_refusals", DEFAULT_MAX_REFUSALS)
    if failure and refusals.count() < cap:
        if not setup.trial:
            refusals.add()
        return Decision.deny(f"Make the tests pass before you finish. {failure}", {"rule": "tests-before-stop"})
    refusals.clear()
    return Decision.warn(f"The tests still fail after {cap} more tries. {failure}") if failure else None
