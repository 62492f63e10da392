"""The agents that the rig can run: each one's recipe, and its program on this machine."""

import os
import shutil
from pathlib import Path

from crosshook.adapters import registry
from crosshook.rig.programs import Program, cache_dir, holds, install_package, node_folder
from crosshook.rig.recipe import Recipe
from crosshook.runtime.codec.dialect import ADAPTERS
from crosshook.runtime.errors import CrosshookError, unknown

_NODE = "node@24"


def runnable_agents() -> list[str]:
    return sorted(path.parent.name for path in Path(ADAPTERS).glob("*/recipe.py"))


def load_recipe(agent: str) -> Recipe:
    module = registry.agent(agent).code("recipe") if agent in runnable_agents() else None
    if module is None:
        raise unknown("runnable agent", agent, runnable_agents())
    recipe: Recipe = module.RECIPE
    return recipe


def find_program(agent: str, *, prefer_user: bool = False) -> Program | None:
    """The pinned program, else the one on PATH; the other way round with `prefer_user`."""
    pinned, users = _pinned(agent), _users(agent)
    return (users or pinned) if prefer_user else (pinned or users)


def _pinned(agent: str) -> Program | None:
    recipe, folder = load_recipe(agent), cache_dir() / agent
    found = _which(recipe.executables, os.pathsep.join([str(folder / "bin"), str(folder / "node_modules/.bin")]))
    if not found or not holds(folder, recipe.requirement):
        return None
    return Program(found, True, (str(node_folder()),))


def _users(agent: str) -> Program | None:
    folders = tuple(folder for folder in os.get_exec_path() if os.path.isabs(folder))
    found = _which(load_recipe(agent).executables, os.pathsep.join(folders))
    return Program(found, False, folders) if found else None


def _which(names: tuple[str, ...], search_path: str) -> Path | None:
    return next((Path(found) for name in names if (found := shutil.which(name, path=search_path))), None)


def install_release(recipe: Recipe, version: str, folder: Path) -> None:
    requirement = recipe.requirement.removesuffix(recipe.version) + version
    install_package(folder, recipe.registry, requirement, recipe.installing(folder))


def install_agent(agent: str) -> Program:
    """Installs the pinned version, unless the cache has it."""
    recipe = load_recipe(agent)
    if recipe.registry == "npm":
        install_package(cache_dir() / "node", "npm", _NODE)
    install_release(recipe, recipe.version, cache_dir() / agent)
    program = _pinned(agent)
    if program is None:
        raise CrosshookError(f"{recipe.requirement} left no program in {cache_dir() / agent}. Delete it and try again.")
    return program
