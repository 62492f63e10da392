"""Where a folder's git repo keeps its own files, and its main checkout."""

from __future__ import annotations

import os


def holds(folder: str, *names: str) -> bool:
    return any(os.path.exists(os.path.join(folder, name)) for name in names)


def is_inside(path: str, folder: str) -> bool:
    inner, outer = (os.path.normcase(os.path.join(os.path.realpath(each), "")) for each in (path, folder))
    return inner.startswith(outer)


def main_checkout(folder: str) -> str:
    """For a folder in a linked git worktree, the same in the main checkout, or in a bare repo. Else itself."""
    top = top_of(folder)
    common = top and _common_folder(top)
    if not (top and common):
        return folder
    return os.path.normpath(os.path.join(main_top(common) or common, os.path.relpath(folder, top)))


def main_top(common: str) -> str | None:
    """A bare repo has none, and a submodule's is named in its config."""
    if os.path.basename(common) == ".git":
        return os.path.dirname(common)
    try:
        with open(os.path.join(common, "config"), "rb") as file:
            settings = [os.fsdecode(line).partition("=") for line in file]
    except OSError:
        return None
    named = (value.strip().strip('"') for key, _, value in settings if key.strip() == "worktree")
    return next((os.path.realpath(os.path.join(common, each)) for each in named), None)


def git_folder(folder: str) -> str | None:
    """The one that all checkouts of the enclosing repo share."""
    top = top_of(folder)
    try:
        return top and (_common_folder(top) or own_git_folder(top))
    except (OSError, ValueError):
        return None


def top_of(folder: str) -> str | None:
    while not holds(folder, ".git") and not (holds(folder, "worktrees") and holds(folder, "HEAD")):
        if folder == os.path.dirname(folder):
            return None
        folder = os.path.dirname(folder)
    return folder


def own_git_folder(top: str) -> str:
    named = os.path.join(top, ".git")
    if not os.path.exists(named):
        return top
    return named if os.path.isdir(named) else os.path.join(top, first_line(named).removeprefix("gitdir: "))


def _common_folder(top: str) -> str | None:
    """The repo's git folder, if `top` is a linked worktree of it."""
    try:
        own = own_git_folder(top)
        common = os.path.realpath(os.path.join(own, first_line(os.path.join(own, "commondir"))))
        # Any folder can claim to be a worktree. It is one only if the repo names it in turn.
        named = os.path.join(own, first_line(os.path.join(own, "gitdir")))
    except (OSError, ValueError):
        return None
    listed = os.path.dirname(os.path.realpath(own)) == os.path.join(common, "worktrees")
    return common if listed and os.path.realpath(os.path.dirname(named)) == os.path.realpath(top) else None


def first_line(path: str) -> str:
    with open(path, "rb") as file:
        return os.fsdecode(file.readline(4096).rstrip(b"\r\n"))
