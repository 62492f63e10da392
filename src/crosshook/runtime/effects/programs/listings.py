"""Which files `find`, `ls` and `git ls-files` would hand on, written as glob patterns."""

from __future__ import annotations

from crosshook.runtime.effects.shell.model import SOME
from crosshook.runtime.effects.shell.options import Options
from crosshook.runtime.effects.shell.wrappers import FD_ACTIONS
from crosshook.runtime.matching.globs import is_everything

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from crosshook.runtime.effects.shell.model import SimpleCommand


_ACTIONS = ("-delete", "-exec", "-execdir", "-ok", "-okdir")
_BY_NAME = ("-name", "-iname", "-path", "-ipath", "-wholename")
_NARROWING = ("-regex", "-iregex", "-empty", "-xtype", "-lname", "-inum", "-samefile")
_PASSING = ("sort", "uniq", "tr", "cat", "tee", "tac", "xargs", "Sort-Object")
_NARROWERS = ("grep", "egrep", "rg", "head", "tail", "awk", "sed", "Where-Object", "Select-Object")
_MAX_STEPS, _MAX_PIPES, _MAX_PATTERNS = 16, 100, 4096  # past one, any file may be named


def listed_by(command: SimpleCommand, seen: set[object] | None = None) -> list[str]:
    """Resolved patterns for the names that `command` prints; empty when that cannot be told."""
    name, options = command.name, Options(command.args)
    if name == "find":
        return found_by(command)
    if name == "ls":
        whole = options.has("-d")
        return [command.path(arg if whole or "*" in arg else arg + "/*") for arg in options.operands or ["."]]
    if name in ("fd", "fdfind"):
        return _found_by_fd(command)
    if name == "git":
        return _tracked(command)
    if name in _PASSING or name in _NARROWERS:
        seen = set() if seen is None else seen
        writers, is_new = command.stdin.writers, command.stdin not in seen
        seen.add(command.stdin)
        if len(seen) > _MAX_PIPES:
            return [command.path("*")]
        patterns = [each for writer in writers * is_new for each in listed_by(writer, seen)]
        if name in _PASSING or options.has("-v", "--invert-match"):
            return patterns
        return [pattern[:-1] + SOME if pattern.endswith("/*") else pattern for pattern in patterns]
    return []


def _tracked(command: SimpleCommand) -> list[str]:
    from crosshook.runtime.effects.programs.git import Git

    git = Git(command)
    if git.verb not in ("ls-files", "ls-tree") or git.has("-d", "--deleted"):
        return []
    return [git.path(pattern) for pattern in git.operands[git.verb == "ls-tree" :] or ["*"]]


def _found_by_fd(command: SimpleCommand) -> list[str]:
    end = next((index for index, arg in enumerate(command.argv) if arg in FD_ACTIONS), None)
    options = Options(command.argv[1:end], "-e --extension -t --type -d --max-depth -E --exclude -S --changed-before")
    regex = "".join(options.operands[:1])
    name = "*" if regex in ("", ".", ".*") else regex.strip("^$").replace("\\", "")  # near enough for plain names
    patterns = [f"*.{suffix}" for suffix in options.values("-e", "--extension")] or [name]
    return [command.path(f"{start}/{pattern}") for start in options.operands[1:] or ["."] for pattern in patterns]


def found_by(command: SimpleCommand) -> list[str]:
    args = command.args
    while args[:1] in (["-H"], ["-L"], ["-P"], ["-E"], ["-x"]):
        args = args[1:]
    count = next((index for index, arg in enumerate(args) if arg[:1] in "-(!"), len(args))
    # Tests that come after the action do not limit it.
    end = next((index for index, arg in enumerate(args) if arg in _ACTIONS), len(args))
    wanted = _names(iter(args[count:end]), 0)
    patterns = ["*"] if wanted is None or len(wanted) * count > _MAX_PATTERNS else wanted
    return [command.path(f"{start}/{pattern}") for start in args[:count] or ["."] for pattern in patterns]


def _names(tests: Iterator[str], depth: int) -> list[str] | None:
    """The name patterns that an expression is limited to; None when it takes files of any name."""
    branches: list[list[str] | None] = [None]
    negated = False
    for test in tests:
        limit = None
        if test == ")":
            break
        if test in ("-o", "-or"):
            branches.append(None)
        elif test == "(" and depth < _MAX_STEPS:
            limit = _names(tests, depth + 1)
        elif test in _BY_NAME:
            pattern = next(tests, "*").removeprefix("./").removeprefix("*/")
            limit = None if is_everything(pattern) else [pattern]
        elif test in _NARROWING or (test == "-type" and next(tests, "") == "l"):
            limit = [SOME]
        elif test == "-prune":
            branches[-1] = [*(branches[-1] or []), ""]
        if limit and not negated and (branches[-1] in (None, [SOME]) or "/" in limit[0]):
            branches[-1] = limit
        negated = test in ("!", "-not")
    # A pruned branch is an exclusion, unless it is the last: that one gets the action.
    kept = [branch for branch in branches[:-1] if not branch or branch[-1]] + branches[-1:]
    if any(branch is None or not any(branch) for branch in kept):
        return None
    return [pattern for branch in kept for pattern in branch or () if pattern]
