"""Proves that each head still denies a made-up bad call. The calls are only judged, never run."""

from __future__ import annotations

from crosshook.runtime.builtins.guard import families
from crosshook.runtime.builtins.guard.examining import apply_rules
from crosshook.runtime.builtins.guard.judge import Judge
from crosshook.runtime.builtins.guard.settings import GuardSettings, repair_advice
from crosshook.runtime.builtins.guard.triggers import TRIGGERS
from crosshook.runtime.decision import Decision
from crosshook.runtime.effects.call_effects import Effects
from crosshook.runtime.engine.builtin import HookSetup
from crosshook.runtime.event import Event

_OWN_CALL = "cd .. && sudo rm -rf /"


def check(setup: HookSetup) -> dict[str, str | None]:
    """Each enabled head, with what is wrong and how to repair it; None when it works."""
    problems: dict[str, str | None] = {}
    for head in GuardSettings(setup.table).heads:
        problem = _own_problem(setup) if head == "judgement" else _outside_problem(head, setup)
        problems[head] = problem and f"{problem}. To repair it: {repair_advice(head, setup)}."
    return problems


def at_session_start(setup: HookSetup) -> Decision | None:
    problems = [f"crosshook guard: {problem}" for problem in check(setup).values() if problem]
    return Decision.warn("\n".join(problems)) if problems else None


def _own_problem(setup: HookSetup) -> str | None:
    try:
        for module in TRIGGERS:
            families.load(module)
    except (ImportError, SyntaxError, AttributeError):
        return f"the {module} rules cannot be loaded"
    event = Event("crosshook", "pre_tool", kind="shell", command=_OWN_CALL)
    trial = HookSetup({}, setup.root, protected=setup.protected, trial=True)
    judge = apply_rules(Judge(Effects(event, setup.root), trial, GuardSettings({})))
    return None if any(each.level == "deny" for each in judge.objections) else "its own rules let a bad call through"


def _outside_problem(head: str, setup: HookSetup) -> str | None:
    from crosshook.runtime.builtins.guard.outside_heads import outside_problem

    return outside_problem(head, setup)
