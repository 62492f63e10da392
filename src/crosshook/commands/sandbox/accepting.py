"""A repo loosens the sandbox only once the user has accepted that, since a script inside can edit its files."""

import json
from contextlib import suppress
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
from crosshook.runtime.store.worktrees import checkout_holding

VERSION = 1


class Policy(NamedTuple):
    """The `[sandbox]` of every layer, by real path. So a link that is changed later needs accepting again."""

    hide: list[Path]
    writable: list[Path]
    waiting: list[Declared[Path]]  # what the repo asks to open
    dropped: list[Path]  # what it has hidden in an earlier run, and so is still in `hide`


class Stored(NamedTuple):
    writable: list[Path]
    hide: list[Path]


def policy_of(project: Scope) -> Policy:
    def paths(key: str, layers: tuple[Layer, ...]) -> list[Declared[Path]]:
        found = paths_under(key, layers)
        return [Declared(real(project.root / Path(path).expanduser()), origin) for path, origin in found]

    trusted = (*managed.layers(), *resolve(load(Scope.home())).layers)
    repos = resolve_with_local(load(project)).layers
    stored, listed = _stored(project), [path for path, _ in paths("hide", repos)]
    if not set(listed) <= set(stored.hide):
        with suppress(OSError):  # inside another run, which has stored them
            _store(project, stored._replace(hide=[*stored.hide, *listed]))
    hide = [*(path for path, _ in paths("hide", trusted)), *listed]
    dropped = [path for path in stored.hide if path not in hide and not _is_another_checkouts(path, project)]
    hide += dropped
    own, asked = paths("writable", trusted), paths("writable", repos)
    for path, origin in (*own, *asked):
        if real(Path.home()).is_relative_to(path):
            raise origin.error(f"{path} holds the home folder, so the sandbox would hold nothing")
    agreed = {*stored.writable, *(path for path, _ in own)}
    asked = [each for each in asked if not any(each.value.is_relative_to(hidden) for hidden in hide)]
    writable = [path for path, _ in (*own, *asked) if path in agreed]
    return Policy(hide, writable, [each for each in asked if each.value not in agreed], dropped)


def accept(project: Scope, policy: Policy) -> None:
    stored = _stored(project)
    hide = [path for path in stored.hide if path not in policy.dropped]
    _store(project, Stored([*stored.writable, *(path for path, _ in policy.waiting)], hide))


def _is_another_checkouts(path: Path, project: Scope) -> bool:
    return checkout_holding(str(path), str(project.root)) not in (None, str(project.root))


def _file(project: Scope) -> Path:
    return Path(own_folder("config"), "accepted", f"{repo_key(main_checkout(str(project.root)))}.json")


def _store(project: Scope, stored: Stored) -> None:
    (file := _file(project)).parent.mkdir(0o700, parents=True, exist_ok=True)
    lists = {key: sorted(set(map(str, paths))) for key, paths in stored._asdict().items()}
    replace_text(str(file), json.dumps({"version": VERSION, **lists}))


def _stored(project: Scope) -> Stored:
    data = read_data(_file(project)) or {"version": VERSION}
    if not isinstance(data, dict) or data.get("version") != VERSION:
        raise CrosshookError(f"{_file(project)} is damaged, or of a newer release. Delete it, or upgrade crosshook")
    return Stored(*(list(map(Path, data.get(key, ()))) for key in Stored._fields))
