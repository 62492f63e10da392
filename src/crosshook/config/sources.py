"""The project's own files that a glob in crosshook.toml names."""

from fnmatch import fnmatch
from pathlib import Path, PurePosixPath

from crosshook.config.scope import Scope, ledger_path, ledger_root
from crosshook.editing import git, identity
from crosshook.editing.originals import Originals
from crosshook.editing.planning import read_ledger
from crosshook.runtime.errors import CrosshookError


def is_glob(name: str) -> bool:
    return "*" in name


def fixed_part(pattern: str) -> str:
    """The folder that holds all that a glob finds."""
    return pattern.partition("*")[0].rpartition("/")[0]


def originals_in(scope: Scope) -> Originals:
    ledger = read_ledger(ledger_path(scope), confine=not scope.user)
    return Originals(ledger_root(scope), ledger)


class Sources:
    """Tells the team's files from our copies, and from one person's."""

    def __init__(self, scope: Scope) -> None:
        self.root, self.theirs = scope.root, originals_in(scope)
        self._ignored: set[Path] | None = None

    def is_personal(self, path: Path) -> bool:
        """What git ignores, and what is named as local, must never be copied into a tracked file."""
        if self._ignored is None:
            listing = ("ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
            self._ignored = {self.root / name for name in git.names(self.root, *listing)}
        real = path.resolve()
        outside = not real.is_relative_to(self.root.resolve())
        ignored = not self._ignored.isdisjoint((path, *path.parents, real, *real.parents))
        return outside or ignored or fnmatch(path.name.lower(), "*.local.*")

    def every(self, pattern: str) -> list[Path]:
        """Each file once, whatever links lead to it, and none of our making."""
        if not pattern.isprintable() or pattern.startswith(("/", "~")) or ".." in PurePosixPath(pattern).parts:
            raise CrosshookError(f"{pattern} lies outside the project")
        try:
            paths = sorted(self.root.glob(pattern))
        except (ValueError, NotImplementedError):
            raise CrosshookError(f"{pattern} is no glob: ** must be a whole step of the path") from None
        return sorted({identity(path): path for path in reversed(paths) if self.theirs.has(path)}.values())

    def matching(self, pattern: str) -> list[Path]:
        return [path for path in self.every(pattern) if not self.is_personal(path)]
