"""Turns a program's arguments into accesses, which the rules about paths then judge."""

from __future__ import annotations

from crosshook.runtime.builtins.guard import families
from crosshook.runtime.builtins.guard.judge import portable
from crosshook.runtime.shell.unknown import is_known, placeholders, shown

TYPE_CHECKING = False
if TYPE_CHECKING:
    from crosshook.runtime.builtins.guard.judge import Judge
    from crosshook.runtime.shell.model import Command

_READERS = frozenset(f"{families.PRINTERS} {families.SEARCHERS} openssl gpg".split())
_SENDERS = frozenset(families.SENDERS.split())
_ECHOERS = ("echo", "printf", "tr", "tee", "xargs", "envsubst", "dd", "gzip", "perl", "pbcopy", "xclip")
_QUIET_GIT = ("commit", "push", "branch", "switch", "stash", "merge", "rebase", "reset")
_LOGGING_IN = (["auth"], ["secret"], ["login"])
_MAX_PATTERNS = 256


def judge_accesses(program: str, command: Command, judge: Judge) -> None:
    """Each module below yields `(action, argument)`; an argument may be relative to the command's directory."""
    if program == "git" and "".join(command.argv[1:2]) in _QUIET_GIT:
        return
    if program in _READERS:
        from crosshook.runtime.builtins.guard.programs.readers import accesses
    elif program in _SENDERS:
        from crosshook.runtime.builtins.guard.programs.senders import accesses
    elif program == "git":
        from crosshook.runtime.builtins.guard.programs.git import accesses
    else:
        from crosshook.runtime.builtins.guard.programs.changers import accesses
    for action, arg in accesses(command, judge):
        if action == "fetch":
            judge.access(action, arg, command)
        elif arg:
            judge_path(action, arg, command, judge)


def judge_path(action: str, arg: str, command: Command, judge: Judge, words: str = "") -> None:
    path = command.path(portable(arg) if arg[1:3] in (":/", ":\\") else arg)
    if arg.endswith("/") and action == "delete-tree":
        path = path.rstrip("/") + "/*"  # the slash follows a link, and leaves `/` when a variable is empty
    if is_known(path):
        judge.access(action, path, command, words, listed=command.name == "find")
        return
    path = _with_root(path, judge)
    patterns = _listed(path, judge)
    for pattern in patterns:  # deleting all that a search finds is as good as recursion
        judge.access("delete-tree" if action == "delete" else action, pattern, command, words, listed=True)
    if not patterns:
        judge.access(action, path, command, words, listed=command.name == "find")


def _with_root(path: str, judge: Judge) -> str:
    """Fill in the usual ways of naming the project."""
    from crosshook.runtime.shell.model import resolve

    for mark in placeholders(path)[:1]:
        source = shown(mark)
        if path.startswith(mark) and (
            "rev-parse --show-toplevel" in source or source.endswith(("_PROJECT_DIR", "_PROJECT_DIR}"))
        ):
            return resolve(judge.places.root + path[len(mark) :], "/")
    return path


def _listed(path: str, judge: Judge) -> list[str]:
    marks = placeholders(path)
    if not marks or not path.startswith(marks[0]) or marks[0] not in judge.walk.origins:
        return []
    from crosshook.runtime.builtins.guard.listings import listed_by

    patterns = [pattern for producer in judge.walk.origins[marks[0]].writers[:4] for pattern in listed_by(producer)]
    rest = path[len(marks[0]) :]
    if rest not in ("", "/*"):  # `$dir/build` is some part of each, and `$file.bak` another file
        patterns = [pattern.replace("*", marks[0]) for pattern in patterns]
    return [pattern + rest for pattern in patterns[:_MAX_PATTERNS]]


def judge_redirection(action: str, path: str, words: str, writer: Command | None, judge: Judge) -> None:
    if action == "read":
        # `< file` is a read when the program prints its input. Any other program is using the file.
        users = _stdin_users(judge).get(path, [])
        if any(user.name in families.NETWORK and user.args[:1] not in _LOGGING_IN for user in users):
            action = "send"
        elif users and not any(user.name in _READERS or user.name in _ECHOERS for user in users):
            return
        writer = users[-1] if users else None
    elif path.startswith(("/dev/tcp/", "/dev/udp/")):
        action = "send"
    if writer:
        words = f"{' '.join(writer.argv[:1])} {words}"
    path = path if is_known(path) else _with_root(path, judge)
    judge.access(action, path, writer, words)


def _stdin_users(judge: Judge) -> dict[str, list[Command]]:
    key = ("stdin users", judge.walk)
    if key not in judge.memo:
        users: dict[str, list[Command]] = {}
        for command in judge.walk.commands:
            if command.stdin.path:
                users.setdefault(command.stdin.path, []).append(command)
        judge.memo[key] = {path: commands[-16:] for path, commands in users.items()}
    found: dict[str, list[Command]] = judge.memo[key]
    return found
