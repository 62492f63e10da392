"""Grok Build keeps a table for each folder that it has asked about. Trust does not reach into a git checkout."""

from pathlib import Path

from crosshook.adapters.registry import Agent
from crosshook.adapters.trusting import WiredEntries
from crosshook.editing import read_data, value_at
from crosshook.runtime.engine.folder_trust import nearest


def missing(agent: Agent, wired: WiredEntries) -> str | None:
    folders = value_at(read_data(agent.home_path("~/.grok/trusted_folders.toml")), ("folders",)) or {}
    answers = {Path(path): table.get("trusted") for path, table in folders.items()}
    root = wired.scope.root
    top = next((folder for folder in (root, *root.parents) if (folder / ".git").exists()), Path(root.anchor))
    within = {folder: answer for folder, answer in answers.items() if folder.is_relative_to(top)}
    return None if nearest(within, root) else "the folder"
