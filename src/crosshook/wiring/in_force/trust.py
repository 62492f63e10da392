"""Whether a person has told the agent to trust the hooks. Only an agent with a trust.py lets us tell."""

from __future__ import annotations

from collections.abc import Iterator

from crosshook.adapters.registry import Agent, ConfigFile
from crosshook.adapters.trusting import WiredEntries
from crosshook.config import Scope
from crosshook.errors import CrosshookError
from crosshook.features.wiring import trial
from crosshook.wiring.in_force.obstacle import Obstacle
from crosshook.wiring.in_force.places import scope_read


def lacking(each: Agent, scope: Scope, file: ConfigFile, natives: list[str]) -> Iterator[Obstacle]:
    step, module = each.step(scope), each.code("trust")
    if not step:
        return
    if module is None:
        yield Obstacle("trust unknown", "whether it trusts the hooks cannot be read from here", step)
        return
    read = scope_read(each, scope)
    try:
        found = {native: trial.installed(each, native, read) for native in natives}
        commands = {native: entry.command if entry else None for native, entry in found.items()}
        missing = module.missing(each, WiredEntries(scope, (each.config_file(read) or file).path, commands))
    except (CrosshookError, AttributeError, TypeError):
        yield Obstacle("trust unknown", "its record of trust is in a form that we cannot read", step)
        return
    if missing:
        asks_first = getattr(module, "ASKS_FIRST", False)
        yield Obstacle("will ask" if asks_first else "untrusted", f"installed, not trusted: {missing}", step)
