"""What is on this machine: the agents and their versions, the pause, the user's shell."""

from __future__ import annotations

import math
import os
import subprocess
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from crosshook.doctor.finding import NOTE, PROBLEM, Finding
from crosshook.errors import CrosshookError
from crosshook.rig import Box, runnable_agents
from crosshook.runtime import grades, state
from crosshook.runtime.event import PRE_TOOL
from crosshook.wiring.agents import Agent, every_agent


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


def old_evidence(agents: Sequence[Agent]) -> Iterator[Finding]:
    for each in agents:
        if grades.cell(each.id, PRE_TOOL).is_stale():
            fix = "crosshook verify" if each.id in runnable_agents() else "crosshook capture install"
            what = f"the evidence for the grade is over {grades.STALE_AFTER_DAYS} days old"
            yield Finding(NOTE, what, f"Upgrade crosshook, or look for yourself: {fix}", [each.id])


def pause() -> Iterator[Finding]:
    left = state.pause_seconds_left()
    if left:
        what = f"crosshook is paused for {math.ceil(left / 60)} more minutes: broken hooks are skipped"
        yield Finding(NOTE, what, f"To end it: rm {state.PAUSE_FILE}")


def noisy_profile() -> Iterator[Finding]:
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
            yield Finding(level, what, "Make your shell's profile print only when it is interactive")
            return
