"""Hermes records consent for each event and command."""

import os

from crosshook.adapters.registry import Agent
from crosshook.adapters.trusting import WiredEntries
from crosshook.editing import read_data


def missing(agent: Agent, wired: WiredEntries) -> str | None:
    settings = read_data(agent.home_path("~/.hermes/config.yaml")) or {}
    if settings.get("hooks_auto_accept") or os.environ.get("HERMES_ACCEPT_HOOKS") == "1":
        return None
    allowlist = read_data(agent.home_path("~/.hermes/shell-hooks-allowlist.json")) or {}
    approved = {(each.get("event"), each.get("command")) for each in allowlist.get("approvals", ())}
    lacking = (native for native, command in wired.commands.items() if (native, command) not in approved)
    return next((f"the hook at {native}" for native in lacking), None)
