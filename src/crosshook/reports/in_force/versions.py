"""The version of an agent on this machine, and whether our gate is known to hold on it."""

import re
from collections.abc import Iterator
from functools import cache
from importlib.metadata import distributions
from pathlib import Path

from crosshook.adapters.registry import Agent, agent
from crosshook.editing import read_data, value_at
from crosshook.reports.in_force.places import Obstacle
from crosshook.runtime.errors import CrosshookError


def version_of(each: Agent) -> str | None:
    """Known only for an agent that the rig can run."""
    program = each.program()
    return _version(each.id, Path(program).resolve(), Path(program).stat().st_mtime_ns) if program else None


def is_too_old(each: Agent, version: str | None) -> bool:
    return bool(version and "first_version" in each.data and _numbers(version) < _numbers(each.data["first_version"]))


def too_old(each: Agent) -> Iterator[Obstacle]:
    if "first_version" in each.data and is_too_old(each, version := version_of(each)):
        what = f"version {version} is installed, and hooks are known to hold only from {each.data['first_version']}"
        yield Obstacle("off", what, f"upgrade {each.dialect.name}")


def _numbers(version: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", version)[:3]]


@cache
def _version(agent_id: str, program: Path, changed: int) -> str | None:
    """From its package's own record where it has one, since some take ten seconds to start."""
    module = agent(agent_id).code("recipe")
    if module is None:
        return None
    package = module.RECIPE.package.partition("[")[0]
    try:
        return _recorded(package, program) or _reported(agent_id, program)
    except (CrosshookError, OSError):
        return None


def _recorded(package: str, program: Path) -> str | None:
    folders = [*program.parents, *program.parent.glob(f"node_modules/{package}")]  # the last is npm's way on Windows
    if folder := next((each for each in folders if each.as_posix().endswith(f"node_modules/{package}")), None):
        return str(value_at(read_data(folder / "package.json"), ["version"]) or "")
    beside = [str(path) for path in program.parent.parent.glob("lib/python*/site-packages")]
    return next((each.version for each in distributions(name=package, path=beside)), None)


def _reported(agent_id: str, program: Path) -> str | None:
    from crosshook.rig import Box

    with Box(agent_id, prefer_user=True) as box:
        return box.version() if box.program.path.resolve() == program else None
