"""Which project a folder belongs to."""

from __future__ import annotations

import os

from crosshook.runtime import fastjson, hints
from crosshook.runtime.store.repos import holds


def _had_packages(root: str) -> bool:
    """As its last sync found."""
    try:
        return "sources" in fastjson.load_file(os.path.join(root, ".crosshook", "hooks.json"))
    except (OSError, ValueError, TypeError):
        return False


def enclosing_repo(folder: str, lists_folders: hints.Callable[[str], bool] = _had_packages) -> str:
    """The nearest folder upwards that holds `.git` or `crosshook.toml`, or else `folder` itself.

    A package's crosshook.toml is passed over, for that of the root which lists folders.
    """
    here = nearest = _nearest(folder)
    while here and not holds(here, ".git", ".crosshook"):
        above = _nearest(os.path.dirname(here))
        if not above or above == here:
            break
        if lists_folders(above):
            return above
        here = above
    return nearest or folder


def _nearest(folder: str) -> str | None:
    start = folder
    while not (holds(folder, "crosshook.toml") or (holds(folder, ".git") and (folder == start or _is_real(folder)))):
        if folder == os.path.dirname(folder):
            return None
        folder = os.path.dirname(folder)
    return folder


def _is_real(top: str) -> bool:
    """A sandbox may leave an empty `.git` in a folder such as /tmp. Git passes over that too."""
    try:
        return bool(os.listdir(os.path.join(top, ".git")))
    except OSError:  # a worktree's is a file
        return True
