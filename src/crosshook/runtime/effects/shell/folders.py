"""Where `cd` takes the shell, and whether it is sure to get there.

It is if the folder is on the disk and the line has not named it for removal, or the line has made or tested it.
"""

from __future__ import annotations

import os
import posixpath

from crosshook.runtime.effects.shell import flows
from crosshook.runtime.effects.shell.model import (
    MADE_BY_MKTEMP,
    OPEN,
    SimpleCommand,
    is_known,
    placeholder,
    placeholders,
    resolve,
)
from crosshook.runtime.effects.shell.options import Options, names
from crosshook.runtime.effects.shell.scope import FOLDER, REMOVED, TOO_MANY, Scope, distinct, either
from crosshook.runtime.matching.globs import is_glob, reaches
from crosshook.runtime.matching.spelling import is_within, on_disk

TYPE_CHECKING = False
if TYPE_CHECKING:
    from crosshook.runtime.effects.shell.expand import Expander

_REMOVERS = names("rm rmdir mv rimraf trash trash-put del-cli chmod")
_GIT_REMOVERS = ("clean", "rm", "mv", "worktree")
_LONGEST_PATH, _MAX_STACK, _MAX_MATCHES = 4096, 32, 256


def follow(command: SimpleCommand, scope: Scope, expander: Expander) -> None:
    name, args = command.name, command.args
    if name in ("cd", "pushd", "popd"):
        _change(name, Options(args).operands, scope, expander)
    elif name == "mkdir" or (name == "git" and args[:1] == ["init"]):
        options = Options(args[name == "git" :], "-m --mode -b --initial-branch")
        for folder in options.operands[:_MAX_MATCHES]:
            _make(folder, scope, expander, parents=name == "git" or options.has("-p", "--parents"))
    elif name in _REMOVERS:
        operands = Options(args).operands
        _remove(list(map(command.path, operands[:-1] if name == "mv" else operands)), scope)
    elif (
        (name == "find" and "-delete" in args)
        or (name == "git" and "".join(args[:1]) in _GIT_REMOVERS)
        or (name not in ("echo", "git") and any(arg.endswith("clean") for arg in args[:3]))
    ):
        _remove([command.path("*")], scope)


def _change(name: str, operands: list[str], scope: Scope, expander: Expander) -> None:
    here, *earlier = scope.pick(FOLDER)
    previous, *stack = earlier or [""]
    takes_from_stack = name == "popd" or (name == "pushd" and not operands)
    may_fail = len(operands) > 1 or (takes_from_stack and not stack) or (operands == ["-"] and not previous)
    if takes_from_stack:
        target = stack.pop() if stack else here
    elif operands[:1] == ["-"]:
        target = (scope.get("OLDPWD") or [previous or placeholder("$OLDPWD")])[0]
    else:
        target = operands[0] if operands else (scope.get("HOME") or [placeholder("$HOME")])[0]
    folder = resolve(target, here, scope.windows)
    if len(folder) > _LONGEST_PATH or (is_known(folder) and folder[:1] != "/" and not is_known(here + target)):
        folder = placeholder("$PWD")  # too long for a real path, or above an unknown
    before = scope.state
    was_visited = target in earlier and not _is_removed(folder, scope)
    is_sure = is_within(here, folder) or was_visited or _is_there(target, folder, scope)
    is_sure = is_sure and not may_fail and all(_is_there(each, each, scope) for each in _detours(target, here))
    stack += [here] if name == "pushd" else []
    scope.set(FOLDER, [folder, here, *stack[-_MAX_STACK:]])
    scope.note(folder)
    for variable in ("PWD", "OLDPWD"):
        if variable in scope.state.own:
            scope.put(variable, (None,))
    if expander.may_be_empty(target, scope):  # `cd ""` succeeds, and stays
        scope.state = either(scope.state, before)
    if scope.windows and name == "cd" and (not target or expander.may_be_empty(target, scope)):  # $null leads home
        home = (scope.given.get("HOME") or placeholder("$HOME"), here, *stack)
        scope.state = either(scope.state, before.but(own={**before.own, FOLDER: (home,)}))
    scope.failed = before.ended() if is_sure else before


def _detours(target: str, here: str) -> list[str]:
    """The folders that a path such as `a/b/..` goes into and leaves again. They must be there too."""
    parts = target.split("/")[:_MAX_STACK]
    left = (resolve("/".join(parts[:at]), here) for at, part in enumerate(parts) if at and part == "..")
    return [folder for folder in left if not is_within(here, folder)]


def _is_there(target: str, folder: str, scope: Scope) -> bool:
    if scope.knows(folder) or folder.endswith(MADE_BY_MKTEMP) or folder in ("/", "/tmp", scope.given.get("HOME")):
        return True
    if any(isinstance(fact, str) and is_within(fact, folder) for fact in scope.state.facts):
        return True
    if scope.remote or not is_known(folder) or not folder.startswith("/") or _is_removed(folder, scope):
        return False
    if is_glob(folder) and not os.path.isdir(on_disk(folder)):
        from crosshook.runtime.effects.searching import Search

        search = Search(folder)
        found = [each for each in map(on_disk, search.found) if os.path.isdir(each) or not target.endswith("/")]
        return bool(found) and not search.left and all(map(_can_be_entered, found))
    return _can_be_entered(on_disk(folder))


def _can_be_entered(path: str) -> bool:
    return os.path.isdir(path) and os.access(path, os.X_OK)


def _is_removed(folder: str, scope: Scope) -> bool:
    patterns = [held[0] for held in scope.state.world.get(REMOVED, ()) if held]
    beside = (each for each in patterns if is_glob(folder) and each.count("/") == folder.count("/"))
    return any(each == TOO_MANY or reaches(each, folder) for each in patterns) or any(
        reaches(folder, e) for e in beside
    )


def _make(arg: str, scope: Scope, expander: Expander, *, parents: bool) -> None:
    folder, before = resolve(arg, scope.cwd, scope.windows), scope.failed or scope.state
    parent = posixpath.dirname(folder)
    is_sure = not expander.may_be_empty(arg, scope) and (parents or _is_there(parent, parent, scope))
    if is_sure and is_known(folder) and not scope.remote:
        nearest = folder
        while not os.path.lexists(on_disk(nearest)) and nearest != posixpath.dirname(nearest):
            nearest = posixpath.dirname(nearest)
        is_sure = _can_be_entered(on_disk(nearest)) and (nearest == folder or os.access(on_disk(nearest), os.W_OK))
    scope.note(folder)
    scope.failed = before.knowing(folder) if is_sure and folder not in scope.state.world else before


def _remove(paths: list[str], scope: Scope) -> None:
    """What an unknown names is not known to be this folder, any more than what an unknown program removes."""
    patterns = [_with_stars(path) for path in paths[:_MAX_MATCHES] if not path.startswith(OPEN)]
    scope.doubt(
        *(f for f in scope.state.facts if isinstance(f, str) and (f in paths or any(reaches(p, f) for p in patterns)))
    )
    flows.put(scope, REMOVED, distinct((*scope.state.world.get(REMOVED, ()), *((each,) for each in patterns))))


def _with_stars(path: str) -> str:
    for mark in placeholders(path):
        path = path.replace(mark, mark if mark == MADE_BY_MKTEMP else "*")
    return path
