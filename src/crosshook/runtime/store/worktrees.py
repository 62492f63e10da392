"""The checkouts of one repo."""

from __future__ import annotations

import os

from crosshook.runtime.store.repos import first_line, git_folder, is_inside, main_top, own_git_folder, top_of


def is_sparse(folder: str) -> bool:
    """Whether the checkout that holds it has ever been given a list of the paths to keep on disk."""
    top = top_of(folder)
    return top is not None and os.path.exists(os.path.join(own_git_folder(top), "info", "sparse-checkout"))


def checkouts(root: str) -> list[str]:
    """`root`, and then the same folder in each other checkout of its repo."""
    top, common = top_of(root), git_folder(root)
    if not (top and common and os.path.isdir(os.path.join(common, "worktrees"))):
        return [root]
    tops = list(filter(None, [main_top(common)]))
    for own in os.scandir(os.path.join(common, "worktrees")):
        try:
            named = os.path.join(own.path, first_line(os.path.join(own.path, "gitdir")))
        except (OSError, ValueError):
            continue
        tops += [os.path.dirname(named)] if os.path.isfile(named) else []
    others = {os.path.realpath(each) for each in tops} - {os.path.realpath(top)}
    return [root, *(os.path.normpath(os.path.join(each, os.path.relpath(root, top))) for each in sorted(others))]


def checkout_holding(folder: str, root: str) -> str | None:
    """`root` as the checkout that `folder` lies in has it. A worktree may lie within another checkout."""
    holding = (each for each in checkouts(root) if is_inside(folder, each))
    return max(holding, key=lambda each: len(os.path.realpath(each)), default=None)
