"""The engine of `needs` and the test gates: runs a command, and remembers the state of the files on which it passed."""

from __future__ import annotations

import hashlib
import os
import subprocess
import time

from crosshook.runtime import fastjson
from crosshook.runtime.effects.programs.git import Git
from crosshook.runtime.effects.shell.options import names
from crosshook.runtime.effects.shell.walk import walk
from crosshook.runtime.launcher.process import run_shell
from crosshook.runtime.matching.spelling import on_disk
from crosshook.runtime.secrets.in_text import excerpt, redact
from crosshook.runtime.store.folders import make_private_folder, replace_text
from crosshook.runtime.store.memory import TRIAL_RUNS, guarded_folders
from crosshook.runtime.store.repos import git_folder, is_inside, top_of
from crosshook.runtime.store.sessions import Tally
from crosshook.runtime.store.worktrees import checkout_holding

TYPE_CHECKING = False
if TYPE_CHECKING:
    from crosshook.runtime.effects.call_effects import Effects
    from crosshook.runtime.effects.shell.model import SimpleCommand
    from crosshook.runtime.engine.builtin import HookSetup
    from crosshook.runtime.event import Event

DEFAULT_MAX_REFUSALS = 3
NO_COMMAND = 'no test command is known. Add command = "..." under [tests] in crosshook.toml, then run: crosshook sync'
_TAIL_CHARACTERS = 2000
_USUAL = (  # a file, what it holds, and the command that this suggests
    ("package.json", '"test"', "npm test"),
    ("Cargo.toml", "", "cargo test"),
    ("go.mod", "", "go test ./..."),
    ("pytest.ini", "", "python3 -m pytest -q"),
    ("pyproject.toml", "pytest", "python3 -m pytest -q"),
    ("Makefile", "\ntest:", "make test"),
)
# For each of those commands: a package manager, its lock files, and its own form of the command.
_MANAGERS = {
    "npm test": (
        ("npm", "package-lock.json", "npm test"),
        ("pnpm", "pnpm-lock.yaml pnpm-workspace.yaml", "pnpm test"),
        ("yarn", "yarn.lock", "yarn test"),
        ("bun", "bun.lock bun.lockb", "bun run test"),
    ),
    "python3 -m pytest -q": (
        ("uv", "uv.lock", "uv run pytest -q"),
        ("poetry", "poetry.lock", "poetry run pytest -q"),
        ("pdm", "pdm.lock", "pdm run pytest -q"),
    ),
}
# What may come before the gated command on its line, because it leaves the files as they were tested.
_STILL_PROGRAMS = names("cd pushd popd echo printf cat ls pwd true test [ export set head tail grep wc")
_STILL_GIT = names("add commit status diff log show fetch tag remote branch rev-parse push")


def command_for(setup: HookSetup) -> str | None:
    """The configured command. Only a project's own hook guesses one: a guess runs the repo's code."""
    if "command" in setup.table or setup.scope != "project":
        return setup.table.get("command")
    texts = ((_text_of(os.path.join(setup.root, name)), text, command) for name, text, command in _USUAL)
    command = next((command for held, text, command in texts if held and text in held), None)
    return command and _by_its_manager(command, setup.root)


def _text_of(path: str) -> str | None:
    try:
        with open(path, encoding="utf-8", errors="replace") as file:
            return "\n" + file.read()
    except OSError:
        return None


def _by_its_manager(command: str, folder: str) -> str:
    """A workspace's lock file lies above its packages."""
    top, managers = top_of(folder) or folder, _MANAGERS.get(command, ())
    while True:
        declared = "".join((_text_of(os.path.join(folder, "package.json")) or "").split())
        found = [own for name, _, own in managers if f'"packageManager":"{name}@' in declared]
        locks = ((own, os.path.join(folder, lock)) for _, files, own in managers for lock in files.split())
        found += [own for own, lock in locks if os.path.exists(lock)]
        if found or folder in (top, os.path.dirname(folder)):
            return next(iter(found), command)
        folder = os.path.dirname(folder)


def tree_of(command: SimpleCommand, root: str) -> str | None:
    """The checkout of the project that it works on. None for git in a repo that is not ours."""
    folder = on_disk(Git(command).directory if command.name == "git" else command.cwd)
    if not os.path.isdir(folder):  # not known until the command runs
        return root
    its, ours = (git_folder(os.path.realpath(each)) for each in (folder, root))
    is_ours = command.name != "git" or its == ours is not None
    return checkout_holding(folder, root) or (root if is_ours else None)


def changer_before(effects: Effects, gated: SimpleCommand, needed: list[str], root: str) -> str | None:
    """The words for what comes before it on the line, and may change the files. The needed commands do not."""
    own = [_bare(each.argv) for text in needed for each in walk(text, root, shell="bash").commands]
    earlier = effects.run[: effects.run.index(gated)]
    changers = [
        each for each in earlier if each in effects.commands and not (_bare(each.argv) in own or _is_still(each))
    ]
    for file in effects.redirections:
        if file.mode != "<" and file.path and is_inside(on_disk(file.path), root):
            changers += [each for each in file.writers if each in earlier]
    if not changers:
        return None
    return f"`{excerpt(str(changers[0]))}` may change files first. Run `{gated.name}` in a command of its own."


def _is_still(command: SimpleCommand) -> bool:
    if command.name == "git":
        git = Git(command)
        only_names_a_branch = git.verb in ("checkout", "switch") and git.has("-b", "-c") and not git.operands
        return git.verb in _STILL_GIT or only_names_a_branch
    is_a_look = command.name == "gh" and command.args[1:2] in (["status"], ["view"], ["list"], ["checks"])
    return command.wraps or is_a_look or command.name in _STILL_PROGRAMS


def _bare(argv: list[str]) -> list[str]:
    """`pnpm run test` is `pnpm test`."""
    return [argv[0], *argv[2:]] if argv[1:2] == ["run"] and argv[0] in ("npm", "pnpm", "yarn") else argv


def was_broken_off(event: Event) -> bool:
    return (event.status or "").lower() in ("aborted", "error")


def refuses(event: Event, setup: HookSetup, key: object, is_unfinished: bool, most: int) -> bool:
    """Whether to send the agent back to work, which is done at `most` so many times in a turn."""
    refusals = Tally(setup.root, key, event.agent, event.session_id)
    if not (is_unfinished and (event.stop_active or event.loop_count)):
        refusals.clear()
    if is_unfinished and refusals.count() < most:
        return refusals.add() or not event.stop_active
    return False


def failure(command: str, setup: HookSetup, root: str) -> str | None:
    """None if it passes on the files as they are; otherwise what went wrong, with the end of its output."""
    name = _digest(command, {(os.fsencode(os.path.realpath(root)), 0, 0)})[:32]
    if setup.trial and TRIAL_RUNS in os.environ:
        return _once(os.path.join(os.environ[TRIAL_RUNS], name), command, setup, root)
    return _failure(command, setup, root, name)


def _once(result: str, command: str, setup: HookSetup, root: str) -> str | None:
    """A trial asks in every agent's dialect, several at a time. The first runs it, and the others wait."""
    ends = time.monotonic() + setup.seconds * 0.9
    try:
        open(f"{result}.running", "x").close()
    except FileExistsError:
        while not os.path.exists(result) and time.monotonic() < ends:
            time.sleep(0.05)
    else:
        replace_text(result, fastjson.dumps(_failure(command, setup, root, os.path.basename(result))))
    said: str | None = fastjson.load_file(result)
    return said


def _failure(command: str, setup: HookSetup, root: str, name: str) -> str | None:
    top = top_of(root) or root  # a package's tests rest on the packages beside it too
    memo, before = os.path.join(guarded_folders(setup.root)[1], name), _tree(top)
    if before and _text_of(memo) == "\n" + _digest(command, before):
        return None
    status, out, err = run_shell(command, max(setup.seconds - 3, setup.seconds * 0.7), cwd=root)
    if status != 0:
        tail = redact(f"{out[-10 * _TAIL_CHARACTERS :]}{err[-10 * _TAIL_CHARACTERS :]}", setup.secrets)
        tail = tail[-_TAIL_CHARACTERS:].strip()
        how = "did not finish within the hook's timeout" if status is None else f"failed with status {status}"
        return f"`{command}` {how}" + (f":\n{tail}" if tail else ".")
    after = _tree(top)
    if before and before <= after and not setup.trial:  # tests may add files; any other change was not tested
        try:
            make_private_folder(os.path.dirname(memo))
            replace_text(memo, _digest(command, after))
        except OSError:
            pass  # it will run again
    return None


def _tree(root: str) -> set[tuple[bytes, int, int]]:
    """Each file that git does not ignore, with its size and time of change. Empty outside git."""
    listing = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
    try:
        names = subprocess.run(listing, cwd=root, stdin=subprocess.DEVNULL, capture_output=True).stdout.split(b"\0")
    except OSError:
        return set()
    found = set()
    for name in filter(None, names):
        path = os.path.join(os.fsencode(root), name)
        if os.path.isdir(path) and not os.path.islink(path):  # a submodule
            inner = _tree(os.fsdecode(path)) if os.path.exists(os.path.join(path, b".git")) else ()
            found |= {(name + b"/" + file, size, changed) for file, size, changed in inner}
        elif os.path.lexists(path):
            status = os.lstat(path)
            found.add((name, status.st_size, max(status.st_ctime_ns, status.st_mtime_ns)))
    return found


def _digest(command: str, tree: set[tuple[bytes, int, int]]) -> str:
    return hashlib.sha256(ascii((command, sorted(tree))).encode()).hexdigest()
