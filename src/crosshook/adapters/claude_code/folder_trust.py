"""Claude Code trusts a folder and all below it."""

from pathlib import Path

from crosshook.runtime import fastjson
from crosshook.runtime.store.repos import main_checkout

FILES = ("~/.claude/.claude.json", "~/.claude.json")  # the first, where CLAUDE_CONFIG_DIR has moved it
ASKS_FIRST = True  # it does not start in a folder that is not trusted, and `-p` needs no trust


def trusts(root: Path, moved: str, usual: str) -> bool:
    projects = fastjson.loads(moved or usual or "{}").get("projects", {})
    folders = (root, *root.parents, main_checkout(str(root)))
    return any(projects.get(str(folder), {}).get("hasTrustDialogAccepted") for folder in folders)
