"""Which files `find`, `ls`, `grep -l` and `git ls-files` would hand on, written as glob patterns."""

from __future__ import annotations

import os

from crosshook.runtime.effects.programs.readers import listing_search
from crosshook.runtime.effects.shell.model import SOME
from crosshook.runtime.effects.shell.options import Options
from crosshook.runtime.effects.shell.wrappers import FD_ACTIONS
from crosshook.runtime.matching.globs import is_everything
from crosshook.runtime.matching.spelling import on_disk

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from crosshook.runtime.effects.shell.model import SimpleCommand, Stream, Walk


ACTIONS = ("-delete", "-exec", "-execdir", "-ok", "-okdir")
_BY_NAME = ("-name", "-iname", "-path", "-ipath", "-wholename")
_NARROWING = ("-regex", "-iregex", "-empty", "-xtype", "-lname", "-inum", "-samefile")
_PASSING = ("sort", "uniq", "tr", "cat", "tee", "tac", "xargs", "Sort-Object")
_NARROWERS = ("grep", "egrep", "rg", "head", "tail", "awk", "sed", "Where-Object", "Select-Object")
_MAX_STEPS, _MAX_PIPES, _MAX_PATTERNS = 16, 100, 4096  # past one, any file may be named


def listed_by(command: SimpleCommand, walk: Walk, seen: set[object] | None = None) -> list[str]:
    """Resolved patterns for the names that `command` prints; empty when that cannot be told."""
    name, options = command.name, Options(command.args)
    if name == "find":
        return found_by(command)
    if name == "ls":
        whole = options.has("-d")
        return [command.path(arg if whole or "*" in arg else arg + "/*") for arg in options.operands or ["."]]
    if name in ("fd", "fdfind"):
        return _found_by_fd(command)
    search = listing_search(command)
    if name == "git" and not search:
        return _tracked(command)
    seen = set() if seen is None else seen
    streams = [stream for stream in inputs_of(command, walk) if stream not in seen]
    seen.update(streams)
    if len(seen) > _MAX_PIPES:
        return [command.path("*")]
    patterns = [
        each for stream in streams for writer in writers_of(stream, walk) for each in listed_by(writer, walk, seen)
    ]
    if search:
        paths = [path for path in search.paths if path not in walk.origins]
        patterns += [f"{path}/*" if os.path.isdir(on_disk(path)) else path for path in paths]
    elif name in _PASSING or options.has("-v", "--invert-match"):
        return patterns
    return [pattern[:-1] + SOME if pattern.endswith("/*") else pattern for pattern in patterns]


def inputs_of(command: SimpleCommand, walk: Walk) -> list[Stream]:
    """Where the names come from that it hands on."""
    if search := listing_search(command):
        return [walk.origins[path] for path in search.paths if path in walk.origins]
    if command.name not in (*_PASSING, *_NARROWERS):
        return []
    files = [walk.written.get(command.path(arg)) for arg in command.args[-1:]]
    return [command.stdin, *filter(None, files)]


def writers_of(stream: Stream, walk: Walk) -> list[SimpleCommand]:
    """For a file that is read, those that the line has had write it."""
    versions = walk.versions.get(stream.path or "", ()) if stream.mode == "<" else ()
    return [writer for each in (stream, *versions) for writer in each.writers]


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


def starts_and_tests(command: SimpleCommand) -> tuple[list[str], list[str]]:
    """Of a `find`. The command of an `-exec` is left out."""
    args = command.args
    while args[:1] in (["-H"], ["-L"], ["-P"], ["-E"], ["-x"]):
        args = args[1:]
    count = next((index for index, arg in enumerate(args) if arg[:1] in "-(!"), len(args))
    tests, rest = [], iter(args[count:])
    for arg in rest:
        tests.append(arg)
        if arg in ACTIONS[1:]:
            next((each for each in rest if each in (";", "+")), None)
    return args[:count] or ["."], tests


def found_by(command: SimpleCommand) -> list[str]:
    starts, tests = starts_and_tests(command)
    found: list[list[str] | None] = []
    while not found or not set(ACTIONS).isdisjoint(tests):
        # Tests that come after an action do not limit it, and a further `-o` may have an action of its own.
        end = next((index for index, arg in enumerate(tests) if arg in ACTIONS), len(tests))
        found.append(_names(iter(tests[:end]), 0) if len(found) < _MAX_STEPS else None)
        further = next((at for at in range(end, len(tests)) if tests[at] in ("-o", "-or", ",")), len(tests))
        tests = tests[further + 1 :] if found[-1] is not None else []
    wanted = [pattern for each in found for pattern in each or ()]
    patterns = ["*"] if None in found or len(wanted) * len(starts) > _MAX_PATTERNS else wanted
    return [command.path(f"{start}/{pattern}") for start in starts for pattern in patterns]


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
