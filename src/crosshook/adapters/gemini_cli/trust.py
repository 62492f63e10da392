"""Gemini CLI keeps a rule for each folder; the nearest one counts."""

import os

from crosshook.adapters.registry import Agent
from crosshook.adapters.trusting import WiredEntries, nearest_folder_rule
from crosshook.editing import read_data


def missing(agent: Agent, wired: WiredEntries) -> str | None:
    settings = read_data(agent.home_path("~/.gemini/settings.json")) or {}
    asks = settings.get("security", {}).get("folderTrust", {}).get("enabled", True)
    if not asks or os.environ.get("GEMINI_CLI_TRUST_WORKSPACE") == "true":
        return None
    rule = nearest_folder_rule(agent.home_path("~/.gemini/trustedFolders.json"), wired.scope.root)
    return "the folder" if rule in (None, "DO_NOT_TRUST") else None
