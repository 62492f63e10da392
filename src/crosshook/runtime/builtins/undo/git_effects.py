"""What git had to do with the files that a call changed."""

from __future__ import annotations

import os

from crosshook.runtime.store import asking_git
from crosshook.runtime.store.repos import own_git_folder, top_of
from crosshook.runtime.undo import git_folders, versions

TYPE_CHECKING = False
if TYPE_CHECKING:
    from crosshook.runtime.undo.shapes import OpenCall
    from crosshook.runtime.undo.store import Change

_MERGE_SIGNS = ("MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD", "SQUASH_MSG", "rebase-merge", "rebase-apply")
_MOST_LOOKED_UP = 50


class GitEffects:
    """
    brought    are as a new HEAD has them, as a merge under way has left them, or checked out from a commit
    committed  were committed by the call itself
    staged     are in the index as the call left them
    involved   were changed by git as well, so that what they were before is no longer what they should be
    """

    def __init__(self, root: str, call: OpenCall, changes: list[Change]) -> None:
        self._root = root
        self.brought, self.committed, self.staged, self.involved = set[str](), set[str](), set[str](), set[str]()
        top = top_of(root)
        if top is None or not call["head"]:
            return
        folder, unstaged = own_git_folder(top), self._differing()
        is_merging = any(os.path.exists(os.path.join(folder, sign)) for sign in _MERGE_SIGNS)
        for old, new in _commits_made(folder, call["moves"]):
            self.committed |= self._differing(old, new)
        self.involved = self._differing("--cached", call["head"]) if is_merging else set()
        self.involved |= self._differing(call["head"], "HEAD") if git_folders.head_of(folder) != call["head"] else set()
        self.brought = self.involved - unstaged - self.committed
        self.brought |= self._differing("--diff-filter=U") if is_merging else set()
        self.staged = self._differing("--cached") - unstaged
        clean = set(asking_git.names(root, "ls-files", "-z")) - unstaged - self.brought - self.committed
        for each in [each for each in changes if each.after and each.path in clean][:_MOST_LOOKED_UP]:
            if self._is_in_a_commit(each.path, each.after):
                has_lost_work = each.before and not self._is_in_a_commit(each.path, each.before)
                (self.involved if has_lost_work else self.brought).add(each.path)

    def _differing(self, *words: str) -> set[str]:
        plainly = ("--name-only", "-z", "--relative", "--no-renames", "--no-ext-diff")
        return set(asking_git.names(self._root, "diff", *plainly, *words))

    def _is_in_a_commit(self, path: str, version: str | None) -> bool:
        held = f"--find-object={versions.held_by(version)}"
        return bool(
            asking_git.ask(self._root, "log", "--all", "-m", "-1", "--format=%h", held, "--", f":(literal){path}")
        )


def _commits_made(folder: str, since: int) -> list[list[str]]:
    """Each with the commit that it took the place of. `since` is a place in the record of HEAD's moves."""
    try:
        with open(os.path.join(folder, "logs", "HEAD"), "rb") as file:
            file.seek(since)
            moves = file.read().decode(errors="replace").splitlines()
    except OSError:
        return []
    return [line.split()[:2] for line in moves if line.partition("\t")[2].startswith(("commit:", "commit (amend):"))]
