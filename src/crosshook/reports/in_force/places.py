"""What stands between a wired hook and the agent; and whether it reads our file, wherever it is started."""

import os
import shlex
from collections.abc import Iterator
from pathlib import Path
from typing import Literal, NamedTuple

from crosshook.adapters.registry import Agent, ConfigFile
from crosshook.config import Scope
from crosshook.editing import git, read_data, value_at
from crosshook.evidence import trying
from crosshook.outputs.wiring.binding import binding_of
from crosshook.outputs.wiring.claims import Wiring
from crosshook.outputs.wiring.command_lines import WORKTREE_MARK
from crosshook.outputs.wiring.entries import commands_in
from crosshook.runtime.errors import CrosshookError
from crosshook.runtime.store.repos import main_checkout

Effect = Literal[
    "off",  # the agent does not load the hooks
    "unbound",  # nor here, for want of an entry in the user's home
    "bound earlier",  # its bound entry runs the hooks as they were before a change
    "untrusted",  # it skips them until a person trusts them
    "will ask",  # it cannot be used before a person has trusted them
    "trust unknown",
    "root only",  # it loads them only when started at the repo's root
    "not in clones",  # it loads them here, but git does not carry them
    "partly",  # it loads them, unless it is started some other way
]
_FOLDER = ".crosshook"


class Obstacle(NamedTuple):
    effect: Effect
    what: str
    fix: str


def is_problem(each: Agent, obstacle: Obstacle) -> bool:
    """A step on one's own machine is owed only for an agent that is there."""
    if obstacle.effect in ("unbound", "untrusted"):
        return each.is_installed()
    return obstacle.effect in ("off", "bound earlier", "not in clones")


def scope_read(each: Agent, scope: Scope) -> Scope:
    """The checkout whose hook file the agent loads when it works in `scope`."""
    return Scope(Path(main_checkout(str(scope.root)))) if "main_checkout" in each.data and not scope.user else scope


def read_elsewhere(each: Agent, scope: Scope, file: ConfigFile, natives: list[str]) -> Iterator[Obstacle]:
    main = scope_read(each, scope)
    if main != scope and (lacking := [native for native in natives if not _is_wired(each, native, main)]):
        what = f"in a worktree it reads the main checkout's {scope.shown(file.path)}, which lacks {', '.join(lacking)}"
        yield Obstacle("off", what, f"merge this wiring and check it out in {main.root}")
    if scope.user and each.host is not each and file.path != each.home_path(each.host.data["user"]["file"], own=True):
        moved = " or ".join(each.host.data.get("moved_by", ()))
        yield Obstacle("off", f"{moved} moves the entry, and {each.id} does not follow", "sync with it unset")
    for profile, path in each.other_profiles(file.path).items():
        if not _mentions_us(path):
            what = f'its profile "{profile}" has no entry'
            yield Obstacle("partly", what, "after changing profile, run crosshook sync again")


def _is_wired(each: Agent, native: str, scope: Scope) -> bool:
    try:
        return trying.installed(each, native, scope) is not None
    except CrosshookError:
        return False


def covers_worktrees(each: Agent, scope: Scope, natives: list[str]) -> bool:
    """Whether the main checkout's bound entries start the launcher in a worktree."""
    binding, file = binding_of(scope), each.config_file(Scope.home())
    if each.dialect.data.get("runs_hooks_elsewhere") or not (binding and file and natives):
        return True
    held = value_at(read_data(file.path), each.list_keys(file.keys, natives[0]))
    return all(WORKTREE_MARK in one.command for one in commands_in(held) if binding.location.tag in one.command)


def _mentions_us(path: Path) -> bool:
    return path.is_file() and b"crosshook:" in path.read_bytes()


def skipped_in_subfolders(each: Agent, scope: Scope) -> Iterator[Obstacle]:
    what, setting = "repo root only: started in a subfolder, it skips these hooks", each.data.get("root_only_unless")
    if each.root_only and not scope.user:
        yield Obstacle("root only", what, "run crosshook sync --bind")
    elif setting and not scope.user and _is_a_subfolder(Path.cwd(), scope.root):
        paths = [path for name in setting["files"] for path in each.paths(name, Path.cwd())]
        if not any(_is_on(path, setting["keys"]) for path in paths):
            yield Obstacle("root only", what, f"open the repo's root, or turn on {'.'.join(setting['keys'])}")


def _is_a_subfolder(folder: Path, root: Path) -> bool:
    return root in folder.resolve().parents


def _is_on(path: Path, keys: list[str]) -> bool:
    try:
        return value_at(read_data(path), keys) is True
    except CrosshookError:
        return False


def ignored_by_git(wiring: Wiring) -> set[str]:
    """Of the files that a clone needs. A crosshook.toml that is itself ignored was never meant to travel."""
    scope = wiring.config.scope
    if scope.user or not wiring.files:
        return set()
    ours = [f"{_FOLDER}/{name}" for name in ("hook.sh", "hooks.json")]
    names = [scope.source.name, *ours, *(scope.shown(file.path) for file in wiring.files.values())]
    # git refuses the whole list for one path that leads through a link.
    asked = [name for name in names if (scope.root / name).parent.resolve() == (scope.root / name).parent]
    found = set(git.names(scope.root, "check-ignore", "-z", "--stdin", stdin=os.fsencode("\0".join(asked))))
    return set() if scope.source.name in found else {_FOLDER if name in ours else name for name in found}


def left_behind(scope: Scope, file: ConfigFile, ignored: set[str]) -> Iterator[Obstacle]:
    for name in (scope.shown(file.path), _FOLDER):
        if name in ignored:
            what = f"git ignores {name}, so clones and worktrees lack it"
            yield Obstacle("not in clones", what, f"run git add -f {shlex.quote(name)}")
