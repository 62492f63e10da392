"""pi keeps a yes or a no for each folder, and has a default for the others."""

from pathlib import Path

from crosshook.adapters.registry import Agent
from crosshook.adapters.trusting import WiredEntries, nearest
from crosshook.editing import read_data, value_at


def missing(agent: Agent, wired: WiredEntries) -> str | None:
    answers = read_data(agent.home_path("~/.pi/agent/trust.json")) or {}
    answer = nearest({Path(path): said for path, said in answers.items() if said is not None}, wired.scope.root)
    usual = value_at(read_data(agent.home_path("~/.pi/agent/settings.json")), ("defaultProjectTrust",))
    return None if answer or (answer is None and usual == "always") else "the folder"
