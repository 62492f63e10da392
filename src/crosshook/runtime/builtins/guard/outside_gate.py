"""Keeps the gate shut while an outside checker is broken.

One that lets its canary through would let anything through, and says nothing of it. So a failure leaves a marker, and
while that exists every call tries the canary again first.
"""

from __future__ import annotations

import os

from crosshook.runtime.builtins.guard.outside_checkers import HeadError, ask
from crosshook.runtime.builtins.guard.rule import GuardRule, Objection
from crosshook.runtime.builtins.guard.settings import CANARY, PROGRAMS, repair_advice
from crosshook.runtime.effects.shell.walk import walk
from crosshook.runtime.event import Event

TYPE_CHECKING = False
if TYPE_CHECKING:
    from crosshook.runtime.launcher.builtin import HookSetup

# tirith tries its custom rules only on commands that look worth a closer look, as one with a URL does.
_OUTSIDE_CALL = f"echo https://{CANARY}.invalid/"


def consult(event: Event, setup: HookSetup, heads: list[str]) -> list[Objection]:
    if event.kind == "shell" and _only_questions_the_guard(event.command or ""):
        return []
    objections = []
    for head in heads:
        try:
            _confirm_repair(head, setup)
            objections += ask(head, event, setup)
        except HeadError as error:
            rule = GuardRule(f"{head}.broken", f"{error}, so the gate stays shut", repair_advice(head, setup))
            objections.append(Objection(rule, "deny", PROGRAMS[head]))
    return objections


def _only_questions_the_guard(text: str) -> bool:
    found = walk(text)
    commands = [command for command in found.commands if not command.wraps]
    asking = (["guard", "explain"], ["guard", "health"])
    plain = bool(commands) and not (found.problem or found.files or any(command.env for command in commands))
    return plain and all(command.name == "crosshook" and command.args[:2] in asking for command in commands)


def outside_problem(head: str, setup: HookSetup) -> str | None:
    try:
        _try_canary(head, setup)
    except HeadError as error:
        _mark(head, setup, broken=True)
        return f"{PROGRAMS[head]} {error}, so calls are denied"
    _mark(head, setup, broken=False)
    return None


def _confirm_repair(head: str, setup: HookSetup) -> None:
    """Raises HeadError if the head failed its last check and still does."""
    if os.path.exists(_marker(head, setup)):
        _try_canary(head, setup)
        _mark(head, setup, broken=False)


def _try_canary(head: str, setup: HookSetup) -> None:
    event = Event("crosshook", "pre_tool", kind="shell", command=_OUTSIDE_CALL, cwd=setup.root)
    if not any(each.level == "deny" and "canary" in each.rule.harm for each in ask(head, event, setup)):
        raise HeadError("did not deny its canary")


def _marker(head: str, setup: HookSetup) -> str:
    return os.path.join(setup.state_folder, f"guard-{setup.scope}-{head}.broken")


def _mark(head: str, setup: HookSetup, broken: bool) -> None:
    if setup.trial:
        return
    marker = _marker(head, setup)
    try:
        if broken:
            os.makedirs(os.path.dirname(marker), 0o700, exist_ok=True)
            open(marker, "wb").close()
        else:
            os.remove(marker)
    except OSError:
        pass  # nothing to remove, or a read-only home: the warning is still given
