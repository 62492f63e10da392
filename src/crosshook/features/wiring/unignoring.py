"""Keeps `.crosshook/` in git where the repo's .gitignore would drop the whole folder."""

from __future__ import annotations

from crosshook.config import Scope
from crosshook.editing import Block, Claim, read_text, split_block
from crosshook.runtime.matching.gitignore import IgnoreList


def claims(scope: Scope) -> list[Claim]:
    """None where crosshook.toml is ignored too: that policy was never meant to travel."""
    path = scope.root / ".gitignore"
    saved = None if scope.user or path.is_symlink() or not path.is_file() else read_text(path, strict=False)
    if saved is None:
        return []
    ignored = IgnoreList(split_block(saved.text, path)[0].splitlines(), scope.root.as_posix())
    lost = ignored.lists(scope.folder.as_posix(), is_folder=True) and not ignored.lists(scope.source.as_posix())
    return [Block(path, "!/.crosshook/")] if lost else []
