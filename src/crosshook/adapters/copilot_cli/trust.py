"""Copilot CLI lists the folders that it trusts in config.json. Those in settings.json do not count."""

from crosshook.adapters.registry import Agent
from crosshook.adapters.trusting import WiredEntries
from crosshook.editing import read_data


def missing(agent: Agent, wired: WiredEntries) -> str | None:
    config = read_data(agent.home_path("~/.copilot/config.json")) or {}
    trusted = [folder for key in ("trustedFolders", "trusted_folders") for folder in config.get(key, ())]
    return None if any(map(wired.scope.root.is_relative_to, trusted)) else "the folder"
