"""The [undo] table, and the folders that are left out whatever it says."""

from __future__ import annotations

import os

from crosshook.runtime import fastjson
from crosshook.runtime.matching.generated import GENERATED
from crosshook.runtime.matching.spelling import portable
from crosshook.runtime.store.folders import own_folder
from crosshook.runtime.store.repos import main_checkout, top_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from crosshook.runtime.matching.paths import PathList

WHOLE, PARTLY, NONE = "whole", "partly", "none"  # how much of a folder is kept
# People also keep their own files under the other names of `GENERATED`, so those count only where git ignores them.
_NEVER_SOURCE = ("node_modules", "bower_components", "__pycache__", "DerivedData")


class Settings:
    def __init__(self, table: dict[str, Any], root: str) -> None:
        self.table, self.root = table, root
        self.keep_seconds: float = table.get("keep_days", 7) * 24 * 3600
        self.max_file_bytes = int(table.get("max_file_megabytes", 20) * (1 << 20))
        self._skip, self._keep = self._listed("skip"), self._listed("keep")
        self.has_patterns = bool(self._skip or self._keep)

    def _listed(self, key: str) -> PathList | None:
        if not self.table.get(key):
            return None
        from crosshook.runtime.matching.paths import PathList

        return PathList(self.table[key], portable(self.root), gitignore=True)

    def keeps_file(self, path: str, within: str) -> bool:
        """`within` says how much of its folder is kept."""
        whole = portable(os.path.join(self.root, path))
        if self._skip and self._skip.lists(whole, is_folder=False):
            return False
        return within == WHOLE or bool(self._keep and self._keep.lists(whole, is_folder=False))

    def share_of(self, folder: str, within: str) -> str:
        path = os.path.join(self.root, folder)
        if (self._skip and self._skip.lists(portable(path))) or is_another_checkout(path, self.root):
            return NONE
        is_generated = within != WHOLE or _is_generated(path)
        if self._keep and self._keep.lists(portable(path)):
            return WHOLE
        if is_generated:
            return PARTLY if self._keep and self._keep.may_hold(portable(path)) else NONE
        return WHOLE


def is_another_checkout(path: str, root: str) -> bool:
    """A worktree of this repo has a store of its own."""
    return os.path.isfile(os.path.join(path, ".git")) and main_checkout(path) == main_checkout(root) != path


def _is_generated(path: str) -> bool:
    name = os.path.basename(path)
    if name in _NEVER_SOURCE or (name[0] == "." and name in GENERATED):
        return True
    if any(os.path.exists(os.path.join(path, sign)) for sign in ("CACHEDIR.TAG", "pyvenv.cfg")):
        return True
    if name not in GENERATED or top_of(os.path.dirname(path)) is None:
        return False
    from crosshook.runtime.store.asking_git import is_ignored

    return is_ignored(os.path.dirname(path), name)


def max_bytes() -> int:
    """For the whole machine, and so from the user's own config alone."""
    try:
        tables = fastjson.load_file(os.path.join(own_folder("config"), ".crosshook", "hooks.json"))["tables"]
        return int(tables["undo"]["max_gigabytes"] * (1 << 30))
    except (OSError, ValueError, LookupError, TypeError):
        return 2 << 30
