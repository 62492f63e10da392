"""Mistral Vibe lists the folders that are trusted, and those that are not."""

from pathlib import Path

from crosshook.adapters.registry import Agent
from crosshook.adapters.trusting import WiredEntries, nearest
from crosshook.editing import read_data


def missing(agent: Agent, wired: WiredEntries) -> str | None:
    lists = read_data(agent.home_path("~/.vibe/trusted_folders.toml")) or {}
    answers = {Path(path): name == "trusted" for name in ("trusted", "untrusted") for path in lists.get(name, ())}
    return None if nearest(answers, wired.scope.root) else "the folder"
