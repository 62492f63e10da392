"""In a sparse checkout, a tracked file that is not on disk is not absent."""

import glob
import os
from collections.abc import Iterable, Iterator
from fnmatch import fnmatchcase
from pathlib import Path, PurePosixPath
from typing import Any

from crosshook.config import Scope
from crosshook.config.hooks import as_list
from crosshook.config.loading import checked
from crosshook.config.scope import ledger_path
from crosshook.editing import git, read_bytes
from crosshook.editing import ledger as ledgers
from crosshook.runtime.errors import Refusal
from crosshook.runtime.matching.globs import alternatives
from crosshook.runtime.quoting import as_typed
from crosshook.runtime.store.worktrees import is_sparse

_NAMING_KEYS = ("file", "path", "hooks", "permissions")


def refuse_missing(scope: Scope, patterns: Iterable[str]) -> None:
    """`patterns` are globs from the root, of files or of folders."""
    if scope.user or not is_sparse(str(scope.root)):
        return
    listed = git.names(scope.root, "ls-files", "-t", "-z")
    absent = [line[2:] for line in listed if line[0] == "S" and not os.path.lexists(scope.root / line[2:])]
    globs = {each.replace("**/", "*").rstrip("/") for each in patterns}
    needed = [name for name in absent if any(fnmatchcase(f"{name}/", f"{each}/*") for each in globs)]
    folders = {_folder_to_add(PurePosixPath(name)) for name in needed}
    if needed:
        raise Refusal(
            f"this sparse checkout lacks tracked files that crosshook reads or writes, such as {needed[0]}",
            f"Run git sparse-checkout add {as_typed(*sorted(folders))}",
        )


def refuse_what_the_config_needs(scope: Scope, more: Iterable[str] = ()) -> None:
    """All that can be known before the config is resolved, so that one answer names the most folders."""
    if scope.user or not is_sparse(str(scope.root)):
        return
    committed = git.ask(scope.root, "cat-file", "blob", f"HEAD:./{scope.shown(ledger_path(scope))}")
    names = ledgers.load(read_bytes(ledger_path(scope)) or committed, ledger_path(scope)).files
    named = _named_in(checked(scope, read_bytes(scope.source)).data)
    refuse_missing(scope, [scope.file, scope.folder.name, *map(glob.escape, names), *named, *more])


def _folder_to_add(name: PurePosixPath) -> str:
    """An agent's whole folder, and otherwise no more than is needed."""
    if len(name.parts) == 1:
        return f"/{name}"
    return name.parts[0] if name.parts[0].startswith(".") else str(name.parent)


def _named_in(data: dict[str, Any]) -> Iterator[str]:
    """The files that a config reads."""
    for pattern in as_list(data.get("folders", ())):
        yield from (f"{each.rstrip('/')}/crosshook.toml" for each in {pattern, *alternatives(pattern)})
    yield from _names(data)


def _names(value: Any, key: str = "") -> Iterator[str]:
    if isinstance(value, dict):
        yield from (name for key, part in value.items() for name in _names(part, key))
    elif isinstance(value, list):
        yield from (name for part in value for name in _names(part, key))
    elif isinstance(value, str) and key in _NAMING_KEYS:
        yield value.removeprefix("./")


def literally(scope: Scope, paths: Iterable[Path]) -> Iterator[str]:
    return (glob.escape(scope.shown(path)) for path in paths)
