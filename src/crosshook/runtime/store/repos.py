"""Which repo a folder belongs to."""

from __future__ import annotations

import os

from crosshook.runtime import fastjson, hints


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
    while here and not _holds(here, ".git", ".crosshook"):
        above = _nearest(os.path.dirname(here))
        if not above or above == here:
            break
        if lists_folders(above):
            return above
        here = above
    return nearest or folder


def _holds(folder: str, *names: str) -> bool:
    return any(os.path.exists(os.path.join(folder, name)) for name in names)


def _nearest(folder: str) -> str | None:
    while not _holds(folder, ".git", "crosshook.toml"):
        if folder == os.path.dirname(folder):
            return None
        folder = os.path.dirname(folder)
    return folder


def is_inside(path: str, folder: str) -> bool:
    return os.path.join(os.path.realpath(path), "").startswith(os.path.join(os.path.realpath(folder), ""))


def main_checkout(folder: str) -> str:
    """For a folder in a linked git worktree, the same folder in the main checkout. For any other, itself."""
    top = folder
    while not os.path.exists(os.path.join(top, ".git")):
        if top == os.path.dirname(top):
            return folder
        top = os.path.dirname(top)
    try:
        own = os.path.join(top, _first_line(os.path.join(top, ".git")).removeprefix("gitdir: "))
        common = os.path.realpath(os.path.join(own, _first_line(os.path.join(own, "commondir"))))
        # Any folder can claim to be a worktree. It is one only if the repo names it in turn.
        named = os.path.join(own, _first_line(os.path.join(own, "gitdir")))
    except (OSError, ValueError):
        return folder
    listed = os.path.dirname(os.path.realpath(own)) == os.path.join(common, "worktrees")
    if not listed or os.path.realpath(os.path.dirname(named)) != os.path.realpath(top):
        return folder
    main = os.path.dirname(common) if os.path.basename(common) == ".git" else common  # a bare repo has no checkout
    return os.path.normpath(os.path.join(main, os.path.relpath(folder, top)))


def _first_line(path: str) -> str:
    with open(path, "rb") as file:
        return os.fsdecode(file.readline(4096).rstrip(b"\r\n"))
