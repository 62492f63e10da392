"""Hermes records consent for each event and command."""

from __future__ import annotations

import os

from crosshook.editing import read_data
from crosshook.wiring import trial
from crosshook.wiring.agents import Agent
from crosshook.wiring.hooks import Wiring


def missing(agent: Agent, wiring: Wiring) -> str | None:
    settings = read_data(agent.home_path("~/.hermes/config.yaml")) or {}
    if settings.get("hooks_auto_accept") or os.environ.get("HERMES_ACCEPT_HOOKS") == "1":
        return None
    allowlist = read_data(agent.home_path("~/.hermes/shell-hooks-allowlist.json")) or {}
    approved = {(each.get("event"), each.get("command")) for each in allowlist.get("approvals", ())}
    for slot in wiring.slots[agent.id]:
        entry = trial.installed(agent, slot.native, wiring.config.scope)
        if entry and (slot.native, entry.command) not in approved:
            return f"the hook at {slot.native}"
    return None
