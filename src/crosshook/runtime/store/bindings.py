"""Where this machine keeps its bindings, and whether a clone is to have one."""

from __future__ import annotations

import os

from crosshook.runtime.store.folders import own_folder, repo_key
from crosshook.runtime.store.repos import git_folder


def bound_folder() -> str:
    return os.path.join(own_folder("config"), "bound")


def list_name(root: str) -> str:
    """Within that folder, and without `.json`. The copies of a repo's files are in a folder of this name."""
    return f"repos/{repo_key(root)}"


def refusal_file(root: str) -> str:
    """It exists once a person has said `--no-bind`. That is why it is not in their home."""
    return os.path.join(git_folder(root) or os.path.join(root, ".crosshook"), "crosshook-no-bind")


def is_ci() -> bool:
    return os.environ.get("CI", "").lower() not in ("", "0", "false")
