"""The places that a sandbox treats specially. The deepest one above a path decides."""

import os
from collections.abc import Sequence
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple


class How(StrEnum):
    """The values are those of the runtime's `Walls`."""

    OPEN = "open"
    OUTSIDE = "outside"
    KEPT = "kept"  # read-only, though what is around it can be written
    OURS = "ours"  # the same, and no setting opens it
    HIDDEN = "hidden"
    LISTED = "listed"  # hidden by `hide`

    @property
    def hides(self) -> bool:
        return self in (How.HIDDEN, How.LISTED)


class Mount(NamedTuple):
    how: How
    source: Path | None = None  # what is shown in the path's place


IN_MEMORY = Mount(How.OPEN, Path("tmpfs"))  # an empty folder


def real(path: str | Path) -> Path:
    return Path(os.path.realpath(path))


class Mounts(dict[Path, Mount]):
    """By real path."""

    def at(self, path: Path) -> Mount:
        return next((self[each] for each in (path, *path.parents) if each in self), Mount(How.OUTSIDE))

    def is_really_written(self, path: Path) -> bool:
        return self.at(path) == Mount(How.OPEN)

    def forget_below(self, folder: Path, spared: Sequence[Path] = ()) -> None:
        for path in [each for each in self if folder in each.parents]:
            if not any(path.is_relative_to(each) for each in spared):
                del self[path]

    def pin_the_folders_above(self) -> None:
        """A mount cannot be renamed. Any other folder could be, with the protected path in it, and then made anew."""
        for path in [path for path, mount in self.items() if mount != Mount(How.OPEN)]:
            for folder in path.parents:
                if self.is_really_written(folder):
                    self[folder] = Mount(How.OPEN)
