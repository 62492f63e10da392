"""Copilot CLI lists the folders that it trusts."""

from crosshook.adapters.registry import Agent
from crosshook.adapters.trusting import WiredEntries
from crosshook.editing import read_data


def missing(agent: Agent, wired: WiredEntries) -> str | None:
    files = (read_data(agent.home_path(f"~/.copilot/{name}.json")) or {} for name in ("config", "settings"))
    trusted = [
        folder for file in files for key in ("trustedFolders", "trusted_folders") for folder in file.get(key, ())
    ]
    return None if any(map(wired.scope.root.is_relative_to, trusted)) else "the folder"
