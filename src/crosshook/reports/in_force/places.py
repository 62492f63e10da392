"""What stands between a wired hook and the agent; and whether it reads our file, wherever it is started."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Literal, NamedTuple

from crosshook.adapters.registry import Agent, ConfigFile
from crosshook.config import Scope
from crosshook.editing import git, read_data, value_at
from crosshook.evidence import trying
from crosshook.outputs.sync import SyncResult
from crosshook.runtime.errors import CrosshookError
from crosshook.runtime.launcher.windows.programs import on_path
from crosshook.runtime.quoting import as_typed
from crosshook.runtime.store.repos import main_checkout

Effect = Literal[
    "off",  # the agent does not load the hooks
    "unbound",  # nor here, for want of an entry in the user's home
    "bound earlier",  # its bound entry runs the hooks as they were before a change
    "waits",  # its bound entry leaves out a gate, which needs a person's consent
    "waits in part",  # the same for what is no gate, or for subfolders while the agent is at the root
    "untrusted",  # it skips them until a person trusts them
    "will ask",  # it cannot be used before a person has trusted them
    "trust unknown",
    "root only",  # it loads them only when started at the repo's root
    "not in clones",  # it loads them here, but git does not carry them
    "partly",  # it loads them, unless it is started some other way
]
SKIPPED_BELOW = "started in a subfolder, it skips these hooks"
_FOLDER = ".crosshook"


class Obstacle(NamedTuple):
    effect: Effect
    what: str
    fix: str


def is_problem(each: Agent, obstacle: Obstacle) -> bool:
    """A step on one's own machine is owed only for an agent that is there."""
    if obstacle.effect in ("unbound", "untrusted", "waits"):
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


def without_a_shell(each: Agent) -> Iterator[Obstacle]:
    """On Windows, for an agent whose entry is for sh alone."""
    entry = each.host.entry
    if os.name != "nt" or entry.get("polyglot") or entry.keys() & {"powershell_key", "scripts_from"}:
        return
    if not entry.get("wrap") and not entry.get("finds_bash"):
        yield Obstacle("off", "its entry is for sh, and on Windows it may hand that to cmd.exe", "run it in WSL")
    elif not on_path("sh" if entry.get("wrap") else "bash", dict(os.environ)):
        yield Obstacle("off", "its entry needs sh and bash on PATH", "add the bin folder of Git for Windows to PATH")


def _is_wired(each: Agent, native: str, scope: Scope) -> bool:
    try:
        return trying.installed(each, native, scope) is not None
    except CrosshookError:
        return False


def _mentions_us(path: Path) -> bool:
    return path.is_file() and b"crosshook:" in path.read_bytes()


def skipped_in_subfolders(each: Agent, scope: Scope) -> Iterator[Obstacle]:
    """By an agent that a binding does not help."""
    setting = each.data.get("root_only_unless")
    if setting and not scope.user and _is_a_subfolder(Path.cwd(), scope.root):
        paths = [path for name in setting["files"] for path in each.paths(name, Path.cwd())]
        if not any(_is_on(path, setting["keys"]) for path in paths):
            yield Obstacle("root only", SKIPPED_BELOW, f"open the repo's root, or turn on {'.'.join(setting['keys'])}")


def _is_a_subfolder(folder: Path, root: Path) -> bool:
    return root in folder.resolve().parents


def _is_on(path: Path, keys: list[str]) -> bool:
    try:
        return value_at(read_data(path), keys) is True
    except CrosshookError:
        return False


def ignored_by_git(synced: SyncResult) -> set[str]:
    """Of the files that we generate. A crosshook.toml that is itself ignored was never meant to travel."""
    scope = synced.config.scope
    inside = (path for path in synced.generated if path.is_relative_to(scope.root))
    names = [scope.source.name, *sorted(map(scope.shown, inside))]
    # git refuses the whole list for one path that leads through a link.
    asked = [name for name in names if (scope.root / name).parent.resolve() == (scope.root / name).parent]
    if scope.user or len(asked) < 2:
        return set()
    found = set(git.names(scope.root, "check-ignore", "-z", "--stdin", stdin=os.fsencode("\0".join(asked))))
    return set() if scope.source.name in found else {_FOLDER if n.startswith(f"{_FOLDER}/") else n for n in found}


def left_behind(names: Iterable[str], ignored: set[str]) -> Iterator[Obstacle]:
    for name in (name for name in names if name in ignored):
        what = f"git ignores {name}, so clones and worktrees lack it"
        yield Obstacle("not in clones", what, f"run git add -f {as_typed(name)}")
