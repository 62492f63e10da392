"""A project's git worktrees. A path in one of them means what the same path means in the project."""

from __future__ import annotations

from crosshook.runtime.matching.spelling import is_within, on_disk, portable, real
from crosshook.runtime.store.worktrees import checkouts


class Checkouts:
    """`others` holds the project's root as each other checkout has it. Paths are portable."""

    def __init__(self, root: str) -> None:
        self.root = root
        self.others = [portable(each) for each in checkouts(on_disk(root))[1:]]
        self._deepest_first = sorted({root, real(root), *self.others}, key=len, reverse=True) if self.others else [root]

    def holding(self, path: str) -> str | None:
        """The root of the checkout that a path lies in. One may lie within another."""
        top = next((each for each in self._deepest_first if is_within(path, each)), None)
        return top if top is None or top in self.others else self.root

    def twin(self, path: str) -> str | None:
        """For a path in another checkout, the same path in the project."""
        top = self.holding(path) if self.others else None
        return self.root + path[len(top) :] if top and top != self.root else None
