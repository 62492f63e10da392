"""The agent's own say: whether it trusts the hooks, and whether they are turned off."""

from __future__ import annotations

import importlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from crosshook.config import Scope
from crosshook.doctor.finding import NOTE, PROBLEM, Finding
from crosshook.editing import read_data
from crosshook.errors import CrosshookError
from crosshook.wiring import Outcome
from crosshook.wiring.agents import Agent


def turned_off(each: Agent, scope: Scope) -> Iterator[Finding]:
    for switch in each.data.get("off", ()):
        for name in switch["files"]:
            path = (
                each.home_path(name)
                if name.startswith("~")
                else Path(Scope.project().root if scope.user else scope.root, name)
            )
            try:
                value: Any = read_data(path)
            except CrosshookError as error:
                yield Finding(NOTE, str(error).partition(" Nothing was written")[0], "Mend that file", [each.id])
                continue
            for key in switch["key"]:
                value = value.get(key) if isinstance(value, dict) else None
            if value is switch["is"] if "is" in switch else isinstance(value, list) and switch["holds"] in value:
                what = f"hooks are turned off by {'.'.join(switch['key'])} in {scope.shown(path)}"
                yield Finding(PROBLEM, what, "Take that setting out", [each.id])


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
