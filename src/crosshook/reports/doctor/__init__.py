"""Checks whether the wiring works on this machine. It changes nothing."""

from collections.abc import Iterator

from crosshook.adapters.registry import Agent
from crosshook.config import Scope, resolve
from crosshook.outputs.sync import sync
from crosshook.reports.doctor import machine, neighbours, wiring
from crosshook.reports.doctor import machine as webhook
from crosshook.reports.doctor.diagnosis import NOTE, PROBLEM, Diagnosis, sentence
from crosshook.reports.in_force import Inspection
from crosshook.reports.in_force.places import is_problem
from crosshook.runtime.errors import CrosshookError, Refusal


def examine(*scopes: Scope) -> list[Diagnosis]:
    """Problems first. The same finding on several agents is given once."""
    merged: dict[tuple[str, str, str], Diagnosis] = {}
    for finding in (*machine.managed(), *(each for scope in scopes for each in _findings(scope))):
        first = merged.setdefault((finding.level, finding.what, finding.fix), finding)
        first.agents.extend(agent for agent in finding.agents if agent not in first.agents)
    return sorted(merged.values(), key=lambda finding: finding.level != PROBLEM)


def _findings(scope: Scope) -> Iterator[Diagnosis]:
    yield from machine.pause()
    try:
        synced = sync(scope, dry_run=True, cover=None, upgrading=False)
    except CrosshookError as error:
        what, fix = (error.fault, error.advice) if isinstance(error, Refusal) else (str(error), "Mend that")
        yield Diagnosis(PROBLEM, what, f"{fix}, then run: crosshook sync")
        return
    config = synced.config
    if not resolve(config).hooks:
        yield Diagnosis(NOTE, f"no hook is wired in {scope.root}", "See: crosshook install --help")
    inspection = Inspection(synced)
    agents = synced.agents
    yield from wiring.drift(synced)
    yield from wiring.handlers(config)
    yield from wiring.bound_drift(synced)
    yield from wiring.probes(synced, agents)
    yield from wiring.guard_heads(config)
    yield from webhook.failures(config)
    yield from neighbours.wired_twice(config, agents)
    for each in agents:
        yield from _obstacles(inspection, each)
        yield from neighbours.entries(each, inspection)
    yield from machine.old_evidence(agents)
    yield from machine.noisy_profile() if agents else ()


def _obstacles(inspection: Inspection, each: Agent) -> Iterator[Diagnosis]:
    for obstacle in inspection.obstacles(each) if each.host.id in inspection.synced.wiring.slots else ():
        if obstacle.effect != "trust unknown" or each.is_installed():
            level = PROBLEM if is_problem(each, obstacle) else NOTE
            yield Diagnosis(level, obstacle.what, sentence(obstacle.fix), [each.id])
