"""Qwen Code keeps trust as Gemini CLI does, but asks only once the user turns that on."""

from crosshook.adapters.registry import Agent
from crosshook.adapters.trusting import WiredEntries, nearest_folder_rule
from crosshook.editing import read_data, value_at


def missing(agent: Agent, wired: WiredEntries) -> str | None:
    asks = value_at(read_data(agent.home_path("~/.qwen/settings.json")), ("security", "folderTrust", "enabled"))
    rule = nearest_folder_rule(agent.home_path("~/.qwen/trustedFolders.json"), wired.scope.root) if asks else None
    return "the folder" if rule == "DO_NOT_TRUST" else None
