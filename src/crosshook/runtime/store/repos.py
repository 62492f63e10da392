"""Which repo a folder belongs to, and which of its checkouts."""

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
    inner, outer = (os.path.normcase(os.path.join(os.path.realpath(each), "")) for each in (path, folder))
    return inner.startswith(outer)


def main_checkout(folder: str) -> str:
    """For a folder in a linked git worktree, the same in the main checkout, or in a bare repo. Else itself."""
    top = top_of(folder)
    common = top and _common_folder(top)
    if not (top and common):
        return folder
    return os.path.normpath(os.path.join(_main_top(common) or common, os.path.relpath(folder, top)))


def _main_top(common: str) -> str | None:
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


def is_sparse(folder: str) -> bool:
    """Whether the checkout that holds it has ever been given a list of the paths to keep on disk."""
    top = top_of(folder)
    return top is not None and os.path.exists(os.path.join(own_git_folder(top), "info", "sparse-checkout"))


def checkouts(root: str) -> list[str]:
    """`root`, and then the same folder in each other checkout of its repo."""
    top, common = top_of(root), git_folder(root)
    if not (top and common and os.path.isdir(os.path.join(common, "worktrees"))):
        return [root]
    tops = list(filter(None, [_main_top(common)]))
    for own in os.scandir(os.path.join(common, "worktrees")):
        try:
            named = os.path.join(own.path, _first_line(os.path.join(own.path, "gitdir")))
        except (OSError, ValueError):
            continue
        tops += [os.path.dirname(named)] if os.path.isfile(named) else []
    others = {os.path.realpath(each) for each in tops} - {os.path.realpath(top)}
    return [root, *(os.path.normpath(os.path.join(each, os.path.relpath(root, top))) for each in sorted(others))]


def checkout_holding(folder: str, root: str) -> str | None:
    """`root` as the checkout that `folder` lies in has it. A worktree may lie within another checkout."""
    holding = (each for each in checkouts(root) if is_inside(folder, each))
    return max(holding, key=lambda each: len(os.path.realpath(each)), default=None)


def top_of(folder: str) -> str | None:
    while not _holds(folder, ".git") and not (_holds(folder, "worktrees") and _holds(folder, "HEAD")):
        if folder == os.path.dirname(folder):
            return None
        folder = os.path.dirname(folder)
    return folder


def own_git_folder(top: str) -> str:
    named = os.path.join(top, ".git")
    if not os.path.exists(named):
        return top
    return named if os.path.isdir(named) else os.path.join(top, _first_line(named).removeprefix("gitdir: "))


def _common_folder(top: str) -> str | None:
    """The repo's git folder, if `top` is a linked worktree of it."""
    try:
        own = own_git_folder(top)
        common = os.path.realpath(os.path.join(own, _first_line(os.path.join(own, "commondir"))))
        # Any folder can claim to be a worktree. It is one only if the repo names it in turn.
        named = os.path.join(own, _first_line(os.path.join(own, "gitdir")))
    except (OSError, ValueError):
        return None
    listed = os.path.dirname(os.path.realpath(own)) == os.path.join(common, "worktrees")
    return common if listed and os.path.realpath(os.path.dirname(named)) == os.path.realpath(top) else None


def _first_line(path: str) -> str:
    with open(path, "rb") as file:
        return os.fsdecode(file.readline(4096).rstrip(b"\r\n"))
