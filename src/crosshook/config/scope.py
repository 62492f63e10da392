"""Whose crosshook.toml, a project's or the user's, and what its last sync left in `.crosshook/`."""

from __future__ import annotations

import os
from pathlib import Path
from typing import Any, NamedTuple, TypedDict

from crosshook.editing import read_bytes, read_data, value_at
from crosshook.runtime import fastjson
from crosshook.runtime.checksum import source_checksum
from crosshook.runtime.errors import CrosshookError
from crosshook.runtime.store.enclosing import enclosing_repo
from crosshook.runtime.store.folders import own_folder


class Scope(NamedTuple):
    """`root` holds crosshook.toml and `.crosshook/`."""

    root: Path
    user: bool = False
    file: str = "crosshook.toml"

    @classmethod
    def project(cls, folder: str | Path | None = None) -> Scope:
        """The given folder, or else the repo that encloses the working folder."""
        root = Path(enclosing_repo(os.getcwd(), _lists_folders) if folder is None else folder).expanduser()
        if not root.is_dir():
            raise CrosshookError(f"{root} is not a folder")
        return cls(root.resolve())

    @classmethod
    def home(cls) -> Scope:
        return cls(Path(own_folder("config")), user=True)

    def project_in_use(self) -> Scope:
        """This project; for the user's scope, the one that encloses the working folder."""
        return Scope.project() if self.user else self

    @property
    def source(self) -> Path:
        return self.root / self.file

    @property
    def folder(self) -> Path:
        return self.root / ".crosshook"

    def shown(self, path: Path) -> str:
        """A path as it is printed: from the project's root, or from `~`."""
        for base, prefix in ((Path.home(), "~/"),) if self.user else ((self.root, ""), (Path.home(), "~/")):
            if path.is_relative_to(base):
                return prefix + path.relative_to(base).as_posix()
        return str(path)


def _lists_folders(root: str) -> bool:
    return value_at(read_data(Path(root, "crosshook.toml")), ["folders"]) is not None


def ledger_path(scope: Scope) -> Path:
    return scope.folder / "ledger.json"


def ledger_root(scope: Scope) -> Path:
    """The folder that the ledger's names start from."""
    return Path.home() if scope.user else scope.root


def has_lost_its_ledger(scope: Scope) -> bool:
    return (scope.folder / "hooks.json").exists() and not ledger_path(scope).exists()


def home_path(path: str, moved_by: dict[str, str] | None = None) -> Path:
    """Expands `~/...`. `moved_by` maps a variable to the folder that it moves, such as CODEX_HOME to ~/.codex."""
    for variable, folder in {**(moved_by or {}), "XDG_CONFIG_HOME": "~/.config"}.items():
        name, _, below = variable.partition("/")
        moved = os.path.expanduser(os.environ.get(name, ""))
        if os.path.isabs(moved) and f"{path}/".startswith(f"{folder}/"):
            return Path(moved, below, path[len(folder) + 1 :])
    return Path.home() / path.removeprefix("~/")


class LastCompiled(TypedDict, total=False):
    release: str  # 0.1.0 did not record it
    source: str  # the checksum of crosshook.toml
    sources: dict[str, str]  # the same for each package's
    tables: dict[str, Any]
    hooks: list[Any]
    entries: dict[str, Any]


def last_compiled(scope: Scope) -> LastCompiled:
    """Empty if there is no such file, or it cannot be read."""
    try:
        listed = fastjson.load_file(str(scope.folder / "hooks.json"))
        kinds = {"release": str, "source": str, "sources": dict, "tables": dict, "hooks": list, "entries": dict}
        found: Any = {key: listed[key] for key, kind in kinds.items() if isinstance(listed.get(key), kind)}
    except (OSError, ValueError, AttributeError, RecursionError):
        found = {}
    compiled: LastCompiled = found
    return compiled


def is_stale(scope: Scope) -> bool:
    """Whether its crosshook.toml has changed since a sync compiled it."""
    compiled = last_compiled(scope).get("source")
    return compiled is not None and compiled != source_checksum(read_bytes(scope.source) or b"")
