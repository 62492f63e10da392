"""Installs pinned programs into a cache outside any checkout."""

import os
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

from crosshook.runtime.errors import CrosshookError
from crosshook.runtime.store.folders import own_folder

_STAMP = ".installed"
_MACOS_PIP_CONFIG = "Library/Application Support/pip/pip.conf"


@dataclass(frozen=True)
class Program:
    """`search_path` holds the folders that it needs on PATH, for its `node` above all."""

    path: Path
    pinned: bool
    search_path: tuple[str, ...]


@dataclass(frozen=True)
class Installing:
    """What a package needs beyond a plain install."""

    python: str | None = None  # The version that it runs on, such as "3.12", where ours may be too old.
    arguments: tuple[str, ...] = ()  # More for the installer.
    then: tuple[tuple[str, ...], ...] = ()  # Commands that finish the job.
    env: dict[str, str] = field(default_factory=dict)


def cache_dir() -> Path:
    if chosen := os.environ.get("CROSSHOOK_AGENTS"):
        return Path(chosen).absolute()
    return Path(own_folder("cache"), "agents")


def holds(folder: Path, requirement: str) -> bool:
    return (folder / _STAMP).is_file() and (folder / _STAMP).read_text() == requirement


def node_folder() -> Path:
    """Where the pinned Node.js has its program."""
    return cache_dir() / "node/node_modules/node/bin"


def install_package(folder: Path, registry: str, requirement: str, how: Installing | None = None) -> None:
    if holds(folder, requirement):
        return
    how = how or Installing()
    folder.mkdir(parents=True, exist_ok=True)
    (folder / _STAMP).unlink(missing_ok=True)
    commands: list[tuple[str, ...]]
    if registry == "npm":
        commands = [("npm", "install", "--no-audit", "--no-fund", "--prefix", str(folder), requirement, *how.arguments)]
    else:
        pip = (str(folder / "bin/pip"), "install", "--no-compile", requirement, *how.arguments)
        commands = [(_python(how.python), "-m", "venv", str(folder)), pip]
    for command in (*commands, *how.then):
        _run_installer(command, requirement, how.env)
    (folder / _STAMP).write_text(requirement)


def _python(version: str | None) -> str:
    """Ours if that will do, else the one on PATH, else conda-forge's."""
    if version is None or version == "{}.{}".format(*sys.version_info):
        return sys.executable
    if found := shutil.which(f"python{version}"):
        # A version manager's shim may stand for a Python that is not there, or not be found under another HOME.
        asked = [found, "-I", "-c", "import sys, ensurepip; print(sys.executable)"]
        if real := subprocess.run(asked, capture_output=True, text=True, check=False).stdout.strip():
            return real
    folder = cache_dir() / f"python{version}"
    if not holds(folder, version):
        shutil.rmtree(folder, ignore_errors=True)
        create = ("micromamba", "create", "--yes", "--quiet", "--always-copy", "--prefix", str(folder))
        source = ("--override-channels", "--channel", "conda-forge")
        _run_installer((*create, *source, f"python={version}"), f"Python {version}, which is not on PATH", {})
        (folder / _STAMP).write_text(version)
    return str(folder / "bin/python3")


def _run_installer(command: tuple[str, ...], what: str, env: dict[str, str]) -> None:
    try:
        with tempfile.TemporaryDirectory(prefix="crosshook-home-", ignore_cleanup_errors=True) as home:
            environment = {**_installer_environment(home), **env}
            environment["PATH"] = os.pathsep.join([str(node_folder()), *os.get_exec_path()])
            subprocess.run(command, check=True, capture_output=True, text=True, env=environment)
    except OSError as error:
        raise CrosshookError(f"could not install {what}: {error}") from error
    except subprocess.CalledProcessError as error:
        raise CrosshookError(f"could not install {what}:\n{error.stderr[-2000:].strip()}") from error


def _installer_environment(home: str) -> dict[str, str]:
    """A package's install script may write to HOME, so it gets an empty one, with the user's registry settings."""
    real = Path.home()
    config = Path(os.environ.get("XDG_CONFIG_HOME") or real / ".config")
    settings = {
        "NPM_CONFIG_USERCONFIG": [real / ".npmrc"],
        "PIP_CONFIG_FILE": [real / ".pip/pip.conf", config / "pip/pip.conf", real / _MACOS_PIP_CONFIG],
        "CONDARC": [real / ".condarc"],
        "MAMBARC": [real / ".mambarc"],
        "NETRC": [real / ".netrc"],
    }
    given = {name.upper() for name in os.environ}
    found = {name: str(p) for name, paths in settings.items() for p in paths if name not in given and p.is_file()}
    kept = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith("XDG_") and not name.endswith(("_HOME", "_HOME_OVERRIDE", "_CONFIG_DIR", "_PATH_ROOT"))
    }
    return {**kept, **found, "HOME": home}
