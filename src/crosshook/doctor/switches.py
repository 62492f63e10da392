"""The agent's own say: whether it trusts the hooks, and whether they are turned off."""

from __future__ import annotations

import importlib
from collections.abc import Iterator

from crosshook.config import Scope
from crosshook.doctor.finding import NOTE, PROBLEM, Finding
from crosshook.errors import CrosshookError
from crosshook.wiring import Outcome
from crosshook.wiring.agents import Agent
from crosshook.wiring.obstacles import obstacles


def turned_off(each: Agent, outcome: Outcome) -> Iterator[Finding]:
    scope = outcome.config.scope
    places = [scope, Scope.home()] if each.id in outcome.bound else [scope]
    for file in filter(None, map(each.config_file, places)):
        for obstacle in obstacles(each, scope, file.path):
            yield Finding(PROBLEM, obstacle.what, obstacle.fix[0].upper() + obstacle.fix[1:], [each.id])


def trust(each: Agent, outcome: Outcome) -> Iterator[Finding]:
    """An agent's trust.py has `missing(agent, wiring)`, giving what is not yet trusted. Without one we cannot tell."""
    scope = outcome.config.scope
    step = each.data.get("user_step" if scope.user or each.home_only else "trust")
    if not step or each.host.id not in outcome.wiring.slots:
        return
    fix = f"In the agent: {step}"
    if not (each.folder / "trust.py").exists():
        if each.is_installed():
            yield Finding(NOTE, "whether it trusts the hooks cannot be read from here", fix, [each.id])
        return
    module = importlib.import_module(f"crosshook.adapters.{each.id}.trust")
    try:
        missing = module.missing(each, outcome.wiring)
    except (CrosshookError, AttributeError, TypeError):
        yield Finding(NOTE, "its record of trust is in a form that we cannot read", fix, [each.id])
        return
    if missing:
        skips_silently = each.is_installed() and not getattr(module, "ASKS_FIRST", False)
        yield Finding(PROBLEM if skips_silently else NOTE, f"installed, not trusted: {missing}", fix, [each.id])
