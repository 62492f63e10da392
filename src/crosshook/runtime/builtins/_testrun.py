"""Runs the project's tests for the gates, and remembers the state of the tree on which they last passed."""

from __future__ import annotations

import hashlib
import os
import subprocess

from crosshook.runtime.engine.builtin import HookSetup
from crosshook.runtime.launcher.process import run_shell
from crosshook.runtime.secrets.in_text import redact
from crosshook.runtime.store.folders import make_private_folder, state_folder

TIMEOUT = 280  # under the lowest limit that an agent puts on a hook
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


def command_for(setup: HookSetup) -> str | None:
    """The configured command. Only a project's own hook guesses one: a guess runs the repo's code."""
    if "command" in setup.table or setup.scope != "project":
        return setup.table.get("command")
    for name, text, command in _USUAL:
        try:
            with open(os.path.join(setup.root, name), encoding="utf-8", errors="replace") as file:
                if text in "\n" + file.read():
                    return command
        except OSError:
            continue
    return None


def failure(command: str, setup: HookSetup, root: str) -> str | None:
    """None if the tests pass on the tree as it is; otherwise what went wrong, with the end of their output."""
    memo = os.path.join(state_folder(root), "tests", "passed")
    before = _tree(root)
    try:
        with open(memo, encoding="ascii") as file:
            if before and file.read() == _digest(command, before):
                return None
    except (OSError, ValueError):
        pass
    status, out, err = run_shell(command, max(setup.seconds - 3, setup.seconds * 0.7), cwd=root)
    if status != 0:
        tail = redact(f"{out[-10 * _TAIL_CHARACTERS :]}{err[-10 * _TAIL_CHARACTERS :]}", setup.secrets)
        tail = tail[-_TAIL_CHARACTERS:].strip()
        how = "did not finish within the hook's timeout" if status is None else f"failed with status {status}"
        return f"`{command}` {how}" + (f":\n{tail}" if tail else ".")
    after = _tree(root)
    if before and before <= after and not setup.trial:  # tests may add files; any other change was not tested
        _remember(memo, _digest(command, after))
    return None


def _remember(memo: str, digest: str) -> None:
    try:
        make_private_folder(os.path.dirname(memo))
        with open(memo, "w", encoding="ascii") as file:
            file.write(digest)
    except OSError:
        pass  # the tests will run again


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
