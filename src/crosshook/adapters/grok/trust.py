"""Grok Build keeps a table for each folder that it has asked about."""

from pathlib import Path

from crosshook.adapters.registry import Agent
from crosshook.adapters.trusting import WiredEntries, nearest
from crosshook.editing import read_data, value_at


def missing(agent: Agent, wired: WiredEntries) -> str | None:
    folders = value_at(read_data(agent.home_path("~/.grok/trusted_folders.toml")), ("folders",)) or {}
    answers = {Path(path): table.get("trusted") for path, table in folders.items()}
    return None if nearest(answers, wired.scope.root) else "the folder"
