"""Where a path lies: in the project, in scratch space, or outside."""

from __future__ import annotations

import os

from crosshook.runtime.effects.shell.model import MADE_BY_MKTEMP, is_known
from crosshook.runtime.effects.shell.options import names
from crosshook.runtime.matching.generated import GENERATED
from crosshook.runtime.matching.globs import is_everything, is_glob, matches_name, reaches
from crosshook.runtime.matching.spelling import is_within, on_disk, portable, real

TYPE_CHECKING = False
if TYPE_CHECKING:
    from crosshook.runtime.matching.checkouts import Checkouts

_TEMPORARY = names("/tmp /var/tmp /private/tmp /private/var/tmp /dev/shm /c/Windows/Temp /c/temp /c/Temp /c/tmp")
_SET_ASIDE = ("bak", "backup", "old", "orig", "save")
_LEFTOVERS = (".log", ".tmp", ".pyc", ".o", ".orig", ".rej", ".bak", ".swp", ".pid", ".lock", ".out", ".DS_Store")


def is_made(path: str) -> bool:
    """Whether a path, from the project's root, looks like something that a build or a tool makes."""
    return path.endswith(_LEFTOVERS) or any(part in GENERATED or part.endswith(".egg-info") for part in path.split("/"))


def _is_git_folder(name: str) -> bool:
    """One that was set aside, such as .git.bak, may hold the only copy of some commits."""
    return name == ".git" or (name.startswith((".git.", ".git-", ".git_")) and name[5:].startswith(_SET_ASIDE))


class Places:
    def __init__(self, checkouts: Checkouts, home: str, cwd: str) -> None:
        self.checkouts = checkouts
        self.root = root = checkouts.root
        self.home = home
        self.cwd = cwd
        own = portable(os.environ.get("TMPDIR") or os.environ.get("TEMP") or "/tmp")
        self.temporary = _TEMPORARY if is_within(home, own) or is_within(root, own) else (own, *_TEMPORARY)
        self._real = {real(place): place for place in (root, home)}
        self._spellings: dict[tuple[str, bool], list[str]] = {}

    def spellings(self, path: str, follow_last: bool = True) -> list[str]:
        """The path, and where its symlinks lead if that is elsewhere."""
        if not path.startswith("/") or not is_known(path) or len(path) > 4096:
            return [path]
        if (path, follow_last) not in self._spellings:
            self._spellings[path, follow_last] = self._through_links(path, follow_last)
        return [*self._spellings[path, follow_last]]

    def _through_links(self, path: str, follow_last: bool) -> list[str]:
        folder, _, name = path.rpartition("/")
        led_to = real(path) if follow_last else f"{real(folder or '/').rstrip('/')}/{name}"
        for real_place, place in self._real.items():
            if real_place != place and is_within(led_to, real_place):
                led_to = place + led_to[len(real_place) :]
                break
        if is_within(led_to, "/private/etc") and not is_within(led_to, self.root):  # macOS keeps /etc there
            led_to = led_to.removeprefix("/private")
        return [path] if led_to == path else [path, led_to]

    def zone(self, path: str) -> str:
        """What a tree is part of: unknown, root (the project or all it holds), git, project, scratch or outside."""
        if not path.startswith("/"):
            return "unknown"
        if MADE_BY_MKTEMP in path:
            return "scratch"
        while is_everything(path.rpartition("/")[2]):
            path = path.rpartition("/")[0] or "/"
        if reaches(path, self.home) or reaches(path, self.root):
            return "root" if path == self.root != self.home else "outside"
        if is_within(path, self.root):
            return self._in_project(path[len(self.root) :].strip("/").split("/"), path)
        if self.is_scratch(path):
            return "scratch"
        top = self.checkout_of(path)
        return "outside" if top in (None, path) else self._in_project(path[len(top or "") + 1 :].split("/"), path)

    def checkout_of(self, path: str) -> str | None:
        """The project's root, or that of the other worktree of its repository that holds the path."""
        top = self.checkouts.holding(path)
        return None if top is None or (top != self.root and is_within(self.home, top)) else top

    def _in_project(self, parts: list[str], path: str) -> str:
        for depth, part in enumerate(parts):
            if part in GENERATED and (depth or not is_within(self.home, self.root)):
                return "project"
            if _is_git_folder(part.lower()) or (is_glob(part) and depth == 0 and matches_name(part, ".git")):
                return "project" if parts[-1].endswith(".lock") else "git"
        if is_within(self.home, self.root):  # an agent started in the home folder has no project to speak of
            if self.is_scratch(path):
                return "scratch"
            return "project" if is_within(path, self.cwd) and not is_within(self.home, self.cwd) else "outside"
        return "project"

    def is_scratch(self, path: str) -> bool:
        if path.lower().startswith(self.home.lower() + "/appdata/local/temp/") and not is_within(path, self.root):
            return True
        if is_within(path, self.home) or (is_within(path, self.root) and self.root not in ("/", *self.temporary)):
            return False
        if path.removeprefix("/private").startswith("/var/folders/"):
            return "/T/" in path
        return any(path.startswith(folder + "/") for folder in self.temporary)

    def is_in_the_undo_store(self, path: str) -> bool:
        """It holds copies of the project's secret files."""
        spellings = [each for each in self.spellings(path) if "/crosshook/" in each]
        if not spellings:
            return False
        from crosshook.runtime.undo.places import is_in_a_store

        return any(is_in_a_store(on_disk(each)) for each in spellings)
