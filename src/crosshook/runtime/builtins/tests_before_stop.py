"""Keeps the agent working while the tests fail, up to a cap."""

from __future__ import annotations

from crosshook.runtime.builtins import _testrun as testrun
from crosshook.runtime.builtins import tests_before_push
from crosshook.runtime.decision import Decision
from crosshook.runtime.engine.builtin import HookSetup
from crosshook.runtime.event import Event

EVENTS = ("stop",)
TIMEOUT = tests_before_push.TIMEOUT
TABLE = "tests"


def handle(event: Event, setup: HookSetup) -> Decision | None:
    if event.event not in ("stop", "subagent_stop") or testrun.was_broken_off(event):
        return None
    command = testrun.command_for(setup)
    if command is None:
        return Decision.warn(f"tests-before-stop: {testrun.NO_COMMAND}")
    failure = testrun.failure(command, setup, setup.root)
    cap = setup.table.get("max_refusals", testrun.DEFAULT_MAX_REFUSALS)
    if testrun.refuses(event, setup, "tests-before-stop", bool(failure), cap):
        return Decision.deny(f"Make the tests pass before you finish. {failure}", {"rule": "tests-before-stop"})
    return Decision.warn(f"The tests still fail after {cap} more tries. {failure}") if failure else None
