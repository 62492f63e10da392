"""A repo's `writable` counts only once the user has accepted it, since anything in the repo can change it."""

import json
from pathlib import Path
from typing import NamedTuple

from crosshook.commands.sandbox.mounts import real
from crosshook.config import Scope, load
from crosshook.config.layers import resolve, resolve_with_local
from crosshook.config.model import Declared, Layer
from crosshook.config.sandbox import paths_under
from crosshook.editing import read_data
from crosshook.outputs.managed import installed as managed
from crosshook.runtime.errors import CrosshookError
from crosshook.runtime.store.folders import own_folder, replace_text, repo_key
from crosshook.runtime.store.repos import main_checkout

VERSION = 1


class Policy(NamedTuple):
    """The `[sandbox]` of every layer, by real path. So a link that is changed later needs accepting again."""

    hide: list[Path]
    writable: list[Path]
    waiting: list[Declared[Path]]


def policy_of(project: Scope) -> Policy:
    def paths(key: str, layers: tuple[Layer, ...]) -> list[Declared[Path]]:
        found = paths_under(key, layers)
        return [Declared(real(project.root / Path(path).expanduser()), origin) for path, origin in found]

    trusted = (*managed.layers(), *resolve(load(Scope.home())).layers)
    repos = resolve_with_local(load(project)).layers
    hide = [path for path, _ in paths("hide", (*trusted, *repos))]
    own, asked = paths("writable", trusted), paths("writable", repos)
    for path, origin in (*own, *asked):
        if real(Path.home()).is_relative_to(path):
            raise origin.error(f"{path} holds the home folder, so the sandbox would hold nothing")
    agreed = {*_accepted(project), *(path for path, _ in own)}
    asked = [each for each in asked if not any(each.value.is_relative_to(hidden) for hidden in hide)]
    writable = [path for path, _ in (*own, *asked) if path in agreed]
    return Policy(hide, writable, [each for each in asked if each.value not in agreed])


def accept(project: Scope, paths: list[Path]) -> None:
    file = _file(project)
    file.parent.mkdir(0o700, parents=True, exist_ok=True)
    replace_text(
        str(file), json.dumps({"version": VERSION, "writable": sorted(map(str, {*_accepted(project), *paths}))})
    )


def _file(project: Scope) -> Path:
    return Path(own_folder("config"), "accepted", f"{repo_key(main_checkout(str(project.root)))}.json")


def _accepted(project: Scope) -> list[Path]:
    stored = read_data(_file(project)) or {"version": VERSION, "writable": []}
    if not isinstance(stored, dict) or stored.get("version") != VERSION:
        raise CrosshookError(f"{_file(project)} is damaged, or of a newer release. Delete it, or upgrade crosshook")
    return list(map(Path, stored["writable"]))
