"""Checks whether the wiring works on this machine. It changes nothing."""

from __future__ import annotations

from collections.abc import Iterator

from crosshook.config import Scope
from crosshook.doctor import machine, neighbours, switches, wiring
from crosshook.doctor.finding import NOTE, PROBLEM, Finding
from crosshook.doctor.machine import Installation
from crosshook.errors import CrosshookError
from crosshook.wiring import sync
from crosshook.wiring.agents import reached

__all__ = ["NOTE", "PROBLEM", "Finding", "Installation", "examine", "installations"]

installations = machine.installations


def examine(*scopes: Scope) -> list[Finding]:
    """Problems first. The same finding on several agents is given once."""
    merged: dict[tuple[str, str, str], Finding] = {}
    for finding in (each for scope in scopes for each in _findings(scope)):
        first = merged.setdefault((finding.level, finding.what, finding.fix), finding)
        first.agents.extend(agent for agent in finding.agents if agent not in first.agents)
    return sorted(merged.values(), key=lambda finding: finding.level != PROBLEM)


def _findings(scope: Scope) -> Iterator[Finding]:
    yield from machine.pause()
    try:
        outcome = sync(scope, dry_run=True)
    except CrosshookError as error:
        what, _, fix = str(error).partition(" Nothing was written. ")
        yield Finding(PROBLEM, what, fix or "Mend that, then run: crosshook sync")
        return
    config = outcome.config
    if not config.hooks:
        yield Finding(NOTE, f"no hook is wired in {scope.root}", "See: crosshook install --help")
    agents = reached({agent for hook in config.hooks for agent in hook.agents}, scope)
    yield from wiring.drift(outcome)
    yield from wiring.handlers(config)
    yield from wiring.bindings(outcome, agents)
    yield from wiring.probes(outcome, agents)
    yield from wiring.guard_heads(config)
    yield from neighbours.wired_twice(config, agents)
    for each in agents:
        yield from neighbours.entries(each, config)
        yield from switches.turned_off(each, outcome)
        yield from switches.trust(each, outcome)
    yield from machine.old_evidence(agents)
    yield from machine.noisy_profile() if agents else ()
