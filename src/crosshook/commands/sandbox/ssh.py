"""Lets ssh work through its agent, with no key in sight."""

import glob
import os
import re
import shutil
from collections.abc import Iterator
from pathlib import Path

from crosshook.commands.sandbox.mounts import How, Mount, Mounts, real
from crosshook.runtime.secrets.files import has_secret_name

_OF_THE_SYSTEM = Path("/etc/ssh/ssh_config")
_SETTING = re.compile(r"(?im)^[ \t]*(include|identityfile|controlpath)[ \t=]+(.*\S)")


def _settings(file: Path, folder: Path, seen: set[Path]) -> Iterator[tuple[str, Path]]:
    """Each path that a config names, and those that it includes."""
    if real(file) in seen or not (file.is_file() and os.access(file, os.R_OK)):
        return
    seen.add(real(file))
    for key, value in _SETTING.findall(file.read_text("utf-8", "surrogateescape")):
        for quoted, bare in re.findall(r'"([^"]*)"|(\S+)', value):
            path = folder / os.path.expanduser((quoted or bare).replace("%d", "~"))
            if key.lower() != "include":
                yield key.lower(), path
            for each in map(Path, glob.glob(str(path)) if key.lower() == "include" else ()):
                yield "include", each
                yield from _settings(each, folder, seen)


def hide_keys(mounts: Mounts, scratch: Path) -> None:
    """A key may have any name, so the run gets a folder with only what is known to be public."""
    folder = Path.home() / ".ssh"
    named = list(_settings(folder / "config", folder, set()))
    included = {real(path) for key, path in named if key == "include"}
    keys = [path for key, path in named if key == "identityfile" and path.suffix != ".pub"]
    if folder.is_dir():
        shown = scratch / "ssh"
        shown.mkdir(0o700)
        # A shared connection needs a socket there. Without one, a key made inside fails rather than is lost.
        is_written = any(key == "controlpath" for key, _ in named)
        mounts[real(folder)] = Mount(How.OPEN if is_written else How.KEPT, shown)
        for path in real(folder).rglob("*"):
            copy = shown / path.relative_to(real(folder))
            copy.parent.mkdir(0o700, parents=True, exist_ok=True)
            is_public = real(path) in included or not has_secret_name(f"/.ssh/{path.name.lower()}")
            if path.is_symlink():
                copy.symlink_to(os.readlink(path))
            elif path.is_dir():
                copy.mkdir(0o700, exist_ok=True)
            elif path.is_file() and is_public and os.access(path, os.R_OK):
                shutil.copy(path, copy)
            else:
                copy.touch(0)
            if path.is_socket() and not path.is_symlink():
                mounts[path] = Mount(How.OUTSIDE, path)
            keys += [path] if path.is_file() and not is_public else []
    mounts.update({real(path): Mount(How.HIDDEN) for path in keys if path.is_file()})


def own_the_systems_config(mounts: Mounts, scratch: Path) -> None:
    """Inside, root's files seem to be a stranger's, and ssh refuses to include those."""
    named = _settings(_OF_THE_SYSTEM, _OF_THE_SYSTEM.parent, set())
    included = {real(path) for key, path in named if key == "include" and path.is_file() and os.access(path, os.R_OK)}
    for number, path in enumerate(included):
        mounts[path] = Mount(How.OUTSIDE, Path(shutil.copy(path, scratch / f"ssh-config-{number}")))
