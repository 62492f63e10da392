"""Claude Code trusts a folder and all below it."""

from crosshook.adapters.registry import Agent
from crosshook.adapters.trusting import WiredEntries
from crosshook.editing import read_data

ASKS_FIRST = True  # it does not start in a folder that is not trusted, and `-p` needs no trust


def missing(agent: Agent, wired: WiredEntries) -> str | None:
    root = wired.scope.root
    moved = read_data(agent.home_path("~/.claude") / ".claude.json")
    projects = (moved or read_data(agent.home_path("~/.claude.json")) or {}).get("projects", {})
    trusted = any(projects.get(str(folder), {}).get("hasTrustDialogAccepted") for folder in (root, *root.parents))
    return None if trusted else "the folder"
