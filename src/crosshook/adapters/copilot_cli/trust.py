"""Copilot CLI lists the folders that it trusts."""

from __future__ import annotations

from crosshook.editing import read_data
from crosshook.wiring.agents import Agent
from crosshook.wiring.hooks import Wiring


def missing(agent: Agent, wiring: Wiring) -> str | None:
    files = (read_data(agent.home_path(f"~/.copilot/{name}.json")) or {} for name in ("config", "settings"))
    trusted = [
        folder for file in files for key in ("trustedFolders", "trusted_folders") for folder in file.get(key, ())
    ]
    return None if any(map(wiring.config.scope.root.is_relative_to, trusted)) else "the folder"
