"""What is on this machine: the agents and their versions, the pause, the user's shell, a webhook's last failure."""

import math
import os
import subprocess
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from crosshook.adapters.registry import Agent, every_agent
from crosshook.config import Config
from crosshook.config.layers import resolve_with_local
from crosshook.editing import read_data
from crosshook.outputs.managed import installed
from crosshook.reports.doctor.diagnosis import NOTE, PROBLEM, Diagnosis
from crosshook.reports.in_force.versions import is_too_old, version_of
from crosshook.rig import runnable_agents
from crosshook.runtime import grades
from crosshook.runtime.builtins.notify import failure_note
from crosshook.runtime.event import PRE_TOOL
from crosshook.runtime.store.folders import PAUSE_FILE, pause_seconds_left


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
    version, witnessed = version_of(each), cell.version if cell.basis == grades.LIVE_RUN else None
    return Installation(each.id, version, witnessed, "not in force" if is_too_old(each, version) else cell.wired)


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
    found = installed.installed()
    if found is None:
        return
    fix = f"To mend that, {installed.REPAIR}"
    yield from (Diagnosis(PROBLEM, f"managed layer: {fault}", fix) for fault in found.faults)
    for each in found.agents:
        yield from (Diagnosis(PROBLEM, f"managed layer: {fault}", fix, [each.id]) for fault in each.faults)
    agents = [each.id for each in found.agents]
    yield Diagnosis(NOTE, f"an administrator's hooks are in {found.folder}", "To list them: crosshook status", agents)


def failures(config: Config) -> Iterator[Diagnosis]:
    layers = (layer.config for layer in resolve_with_local(config).layers)
    wired = [each.data.get("notify", {}) for each in layers if any(hook.builtin == "notify" for hook in each.hooks)]
    tables = [table for table in wired if table.keys() & {"webhook", "webhook_env"}]
    if not tables:
        return
    for variable in (table["webhook_env"] for table in tables if "webhook" not in table):
        if not os.environ.get(variable, "").startswith(("http://", "https://")):
            yield Diagnosis(NOTE, f"{variable} holds no webhook address here", "Set it where the agent is started")
    if note := read_data(Path(failure_note(str(config.scope.project_in_use().root)))):
        what = f"the webhook's last message failed, at {note.get('time')}: {note.get('cause')}"
        yield Diagnosis(PROBLEM, what, "Check its address under [notify]. The next message that arrives clears this")
