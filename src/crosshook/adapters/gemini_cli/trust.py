"""Gemini CLI keeps a rule for each folder; the nearest one counts."""

from __future__ import annotations

import os
from pathlib import Path

from crosshook.editing import read_data
from crosshook.wiring.agents import Agent
from crosshook.wiring.hooks import Wiring


def missing(agent: Agent, wiring: Wiring) -> str | None:
    settings = read_data(agent.home_path("~/.gemini/settings.json")) or {}
    asks = settings.get("security", {}).get("folderTrust", {}).get("enabled", True)
    if not asks or os.environ.get("GEMINI_CLI_TRUST_WORKSPACE") == "true":
        return None
    rules = read_data(agent.home_path("~/.gemini/trustedFolders.json")) or {}
    by_folder = {Path(path).parent if rule == "TRUST_PARENT" else Path(path): rule for path, rule in rules.items()}
    root = wiring.config.scope.root
    nearest = next((by_folder[folder] for folder in (root, *root.parents) if folder in by_folder), "DO_NOT_TRUST")
    return "the folder" if nearest == "DO_NOT_TRUST" else None
