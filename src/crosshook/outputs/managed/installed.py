"""The managed layer that an administrator has put on this machine, and whether it is whole."""

import os
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple, NotRequired, TypedDict

from crosshook.config import Hook, Layer, Scope, load, resolve
from crosshook.config.joining import backstop
from crosshook.config.model import IMPORT, MANAGED, PROJECT
from crosshook.editing import read_bytes, read_data, value_at
from crosshook.editing.ledger import fingerprint
from crosshook.runtime.codec.dialect import agent_ids
from crosshook.runtime.errors import CrosshookError

VERSION = 1
# On Windows, any user can make a folder in ProgramData.
FOLDERS = {
    "linux": "/etc/crosshook",
    "macos": "/Library/Application Support/crosshook",
    "windows": "C:/Program Files/crosshook",
}
MANIFEST = ".crosshook/managed.json"
COMPILED = "compiled"
BACKSTOP = "managed:permissions"
REPAIR = "ask your administrator"
MACHINE = Path("C:/" if os.name == "nt" else "/")


class Setting(TypedDict):
    """A value in an agent's file. With `marker`, it is the element of the list at `keys` that holds that text."""

    file: str
    keys: list[str]
    value: Any
    marker: NotRequired[str]


class Manifest(TypedDict):
    version: int
    release: str
    files: dict[str, str]  # fingerprints, by path in the managed folder
    agents: dict[str, list[Setting]]


class InstalledAgent(NamedTuple):
    id: str
    file: str
    faults: list[str]


class Installed(NamedTuple):
    """`faults` are those of the folder itself, which bear on every agent."""

    folder: Path
    layers: list[Layer]
    agents: list[InstalledAgent]
    faults: list[str]


def this_system() -> str:
    return {"darwin": "macos", "win32": "windows"}.get(sys.platform, "linux")


def below(root: Path, path: str) -> Path:
    """Where a machine's file lies in a tree."""
    return root / path.removeprefix("C:").lstrip("/")


def scope() -> Scope | None:
    """The managed folder, if this machine has one."""
    folder = below(MACHINE, FOLDERS[this_system()])
    return Scope(folder) if os.path.lexists(folder / ".crosshook") else None


def layers() -> list[Layer]:
    found = installed()
    return found.layers if found else []


def agents() -> list[str]:
    found = installed()
    return [each.id for each in found.agents] if found else []


def installed() -> Installed | None:
    if (own := scope()) is None:
        return None
    folder = own.root
    found = Installed(folder, [], [], [])
    try:
        manifest: Manifest = read_data(folder / MANIFEST)
        if manifest["version"] != VERSION:
            raise CrosshookError(f"{folder} is from a newer crosshook, so this one cannot check it")
        found.faults.extend(_in_files(folder, manifest["files"]))
        for name, settings in manifest["agents"].items():
            if name in agent_ids():
                found.agents.append(InstalledAgent(name, settings[0]["file"], _in_settings(settings)))
        for layer in resolve(load(own)).layers:
            found.layers.append(layer._replace(name=layer_name(layer)))
    except CrosshookError as error:
        found.faults.append(str(error))
    except (LookupError, TypeError, AttributeError, OSError):
        found.faults.append(f"{folder / MANIFEST} is missing or damaged")
    return found


def layer_name(layer: Layer) -> str:
    """Of a layer that was read from the managed folder."""
    return MANAGED if layer.kind == PROJECT else f"{MANAGED} {layer.name}"


def hooks_of(layer: Layer) -> list[Hook]:
    """The project's deny and ask permissions hold through a hook on every agent, as a pack's already do."""
    hooks = layer.config.hooks
    if layer.folder or layer.kind == IMPORT:
        return list(hooks)
    others = tuple(hook for hook in hooks if hook.builtin != "permissions" or hook.mode == "observe")
    added = backstop(layer._replace(config=layer.config._replace(hooks=others)))
    return [*others, *(hook._replace(name=BACKSTOP) for hook in added)]


def _in_files(folder: Path, sums: dict[str, str]) -> Iterator[str]:
    for name, known in sums.items():
        data = read_bytes(folder / name)
        if data is None or fingerprint(data) != known:
            yield f"{folder / name} {'is missing' if data is None else 'has changed since it was built'}"
    inner = {path for name in sums for path in (folder / name, *(folder / name).parents) if path.is_relative_to(folder)}
    code = folder / ".crosshook" / COMPILED
    yield from _open_to_users(sorted({*inner, code, *code.glob("*")}))


def _in_settings(settings: list[Setting]) -> list[str]:
    path = below(MACHINE, settings[0]["file"])
    try:
        data = read_data(path)
    except CrosshookError as error:
        return [str(error)]
    lacking = [".".join(each["keys"]) for each in settings if not _holds(value_at(data, each["keys"]), each)]
    faults = [f"{path} lacks what was built for {', '.join(lacking)}"] if lacking else []
    return [*faults, *_open_to_users([path.parent, path])]


def _holds(value: Any, setting: Setting) -> bool:
    return isinstance(value, list) and setting["value"] in value if "marker" in setting else value == setting["value"]


def _open_to_users(paths: list[Path]) -> Iterator[str]:
    """The first that is not the administrator's alone. Windows keeps that in lists which are not read here."""
    for path in paths if os.name == "posix" else ():
        if path.exists() and (path.stat().st_uid != MACHINE.stat().st_uid or path.stat().st_mode & 0o022):
            yield f"{path} can be changed by others than root"
            return
