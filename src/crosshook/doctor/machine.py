"""What is on this machine: the agents and their versions, the pause, the user's shell."""

from __future__ import annotations

import math
import os
import subprocess
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from crosshook.adapters.registry import Agent, every_agent
from crosshook.doctor.diagnosis import NOTE, PROBLEM, Diagnosis
from crosshook.errors import CrosshookError
from crosshook.rig import Box, runnable_agents
from crosshook.runtime import grades
from crosshook.runtime.event import PRE_TOOL
from crosshook.runtime.store.pause import PAUSE_FILE, pause_seconds_left
from crosshook.wiring import managed_layer


@dataclass(frozen=True)
class Installation:
    agent: str
    version: str | None  # read only from agents that we can start in a throwaway home
    witnessed: str | None  # the version that its pre_tool grade was measured on
    grade: str


def installations() -> list[Installation]:
    with ThreadPoolExecutor(4) as pool:
        return list(pool.map(_installation, (each for each in every_agent() if each.is_installed())))


def _installation(each: Agent) -> Installation:
    cell = grades.cell(each.id, PRE_TOOL)
    version = None
    if each.program() and each.id in runnable_agents():
        try:
            with Box(each.id, prefer_user=True) as box:
                version = box.version()
        except (CrosshookError, OSError):
            pass
    return Installation(each.id, version, cell.version if cell.basis == grades.LIVE_RUN else None, cell.wired)


def old_evidence(agents: Sequence[Agent]) -> Iterator[Diagnosis]:
    for each in agents:
        if grades.cell(each.id, PRE_TOOL).is_stale():
            fix = "crosshook verify" if each.id in runnable_agents() else "crosshook capture install"
            what = f"the evidence for the grade is over {grades.STALE_AFTER_DAYS} days old"
            yield Diagnosis(NOTE, what, f"Upgrade crosshook, or look for yourself: {fix}", [each.id])


def pause() -> Iterator[Diagnosis]:
    left = pause_seconds_left()
    if left:
        what = f"crosshook is paused for {math.ceil(left / 60)} more minutes: broken hooks are skipped"
        yield Diagnosis(NOTE, what, f"To end it: rm {PAUSE_FILE}")


def noisy_profile() -> Iterator[Diagnosis]:
    """Some agents start hooks through the user's shell. What it prints comes before the reply, and spoils it."""
    shell = os.environ.get("SHELL")
    for flags, level in (("-c", PROBLEM), ("-lc", NOTE)) if shell else ():
        try:
            done = subprocess.run(
                [str(shell), flags, "true"], stdin=subprocess.DEVNULL, capture_output=True, timeout=10
            )
        except (OSError, subprocess.TimeoutExpired):
            return
        if done.stdout.strip():
            what = f"`{shell} {flags}` prints text as it starts, which can make an agent discard a hook's reply"
            yield Diagnosis(level, what, "Make your shell's profile print only when it is interactive")
            return


def managed() -> Iterator[Diagnosis]:
    found = managed_layer.installed()
    if found is None:
        return
    fix = f"To mend that, {managed_layer.REPAIR}"
    yield from (Diagnosis(PROBLEM, f"managed layer: {fault}", fix) for fault in found.faults)
    for each in found.agents:
        yield from (Diagnosis(PROBLEM, f"managed layer: {fault}", fix, [each.id]) for fault in each.faults)
    agents = [each.id for each in found.agents]
    yield Diagnosis(NOTE, f"an administrator's hooks are in {found.folder}", "To list them: crosshook status", agents)
