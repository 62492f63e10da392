"""Finds an agent's program, and installs the pinned ones into a cache outside any checkout."""

from __future__ import annotations

import os
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from crosshook.errors import CrosshookError
from crosshook.rig.recipe import load_recipe

_NODE = "node@24"
_STAMP = ".installed"


@dataclass(frozen=True)
class Program:
    """`search_path` holds the folders that it needs on PATH, for its `node` above all."""

    path: Path
    pinned: bool
    search_path: tuple[str, ...]


def cache_dir() -> Path:
    if chosen := os.environ.get("CROSSHOOK_AGENTS"):
        return Path(chosen).absolute()
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache").absolute() / "crosshook/agents"


def find_program(agent: str, *, prefer_user: bool = False) -> Program | None:
    """The pinned program, else the one on PATH; the other way round with `prefer_user`."""
    pinned, users = _pinned(agent), _users(agent)
    return (users or pinned) if prefer_user else (pinned or users)


def _pinned(agent: str) -> Program | None:
    recipe, folder = load_recipe(agent), cache_dir() / agent
    found = _which(recipe.executables, os.pathsep.join([str(folder / "node_modules/.bin"), str(folder / "bin")]))
    if not found or not _holds(folder, recipe.requirement):
        return None
    return Program(found, True, (str(cache_dir() / "node/node_modules/node/bin"),))


def _users(agent: str) -> Program | None:
    folders = tuple(folder for folder in os.get_exec_path() if os.path.isabs(folder))
    found = _which(load_recipe(agent).executables, os.pathsep.join(folders))
    return Program(found, False, folders) if found else None


def _which(names: tuple[str, ...], search_path: str) -> Path | None:
    return next((Path(found) for name in names if (found := shutil.which(name, path=search_path))), None)


def _holds(folder: Path, requirement: str) -> bool:
    return (folder / _STAMP).is_file() and (folder / _STAMP).read_text() == requirement


def install_agent(agent: str) -> Program:
    """Installs the pinned version, unless the cache has it."""
    recipe = load_recipe(agent)
    if recipe.registry == "npm":
        install_package(cache_dir() / "node", "npm", _NODE)
    install_package(cache_dir() / agent, recipe.registry, recipe.requirement)
    program = _pinned(agent)
    if program is None:
        raise CrosshookError(f"{recipe.requirement} left no program in {cache_dir() / agent}. Delete it and try again.")
    return program


def install_package(folder: Path, registry: str, requirement: str) -> None:
    if _holds(folder, requirement):
        return
    folder.mkdir(parents=True, exist_ok=True)
    (folder / _STAMP).unlink(missing_ok=True)
    if registry == "npm":
        commands = [["npm", "install", "--no-audit", "--no-fund", "--prefix", str(folder), requirement]]
    else:
        commands = [[sys.executable, "-m", "venv", str(folder)], [str(folder / "bin/pip"), "install", requirement]]
    for command in commands:
        try:
            subprocess.run(command, check=True, capture_output=True, text=True)
        except OSError as error:
            raise CrosshookError(f"could not install {requirement}: {error}") from error
        except subprocess.CalledProcessError as error:
            raise CrosshookError(f"could not install {requirement}:\n{error.stderr[-2000:].strip()}") from error
    (folder / _STAMP).write_text(requirement)
