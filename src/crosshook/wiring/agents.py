"""How each agent is wired, as its folder's wiring.toml says."""

from __future__ import annotations

import os
import tomllib
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from crosshook.config import Config, Scope
from crosshook.config.hooks import ALL, names
from crosshook.config.scope import home_path
from crosshook.editing import read_data
from crosshook.editing.text import read_whole
from crosshook.errors import CrosshookError
from crosshook.runtime import dialect as dialects
from crosshook.runtime.dialect import Dialect, agent_ids

DETECTED = "detected"


class ConfigFile(NamedTuple):
    path: Path
    keys: tuple[str, ...]  # where the events stand in it


class Agent(NamedTuple):
    """adapters/_schemas/wiring.json describes `data`."""

    id: str
    data: dict[str, Any]

    @property
    def dialect(self) -> Dialect:
        return dialects.load(self.id)

    @property
    def folder(self) -> Path:
        return Path(dialects.ADAPTERS, self.id)

    @property
    def host(self) -> Agent:
        """The agent whose entry serves this one: itself, unless the two share a hook file."""
        return agent(self.data.get("shares", self.id))

    @property
    def entry(self) -> dict[str, Any]:
        return dict(self.host.data.get("entry", {}))

    @property
    def has_hooks(self) -> bool:
        return bool(self.dialect.events)

    @property
    def home_only(self) -> bool:
        return self.has_hooks and "project" not in self.host.data

    @property
    def root_only(self) -> bool:
        """It skips a project's hooks when started in a subfolder."""
        return bool(self.data.get("root_only"))

    def list_keys(self, keys: Iterable[str], native: str) -> tuple[str, ...]:
        """Where one event's entries stand, given where the events do."""
        return tuple(keys) if "event_key" in self.entry else (*keys, native)

    def groups_hooks(self, native: str) -> bool:
        """Whether an entry holds a list of hooks, and is not itself one."""
        grouped = self.entry.get("grouped", True)
        return grouped is True or bool(grouped and native in grouped)

    def home_path(self, path: str) -> Path:
        """Expands `~/...`, minding the variables that move this agent's folder."""
        return home_path(path, self.host.data.get("moved_by"))

    def config_file(self, scope: Scope) -> ConfigFile | None:
        table = self.host.data.get("user" if scope.user else "project")
        if table is None:
            return None
        if scope.user:
            return ConfigFile(self.home_path(table["file"]), tuple(table["keys"]))
        # Where the agent has a file that silences the usual one, that is the file in force.
        try:
            preferred = read_data(scope.root / table["unless"]) if "unless" in table else None
        except CrosshookError:
            preferred = None
        in_force = isinstance(preferred, dict) and preferred.get(table["keys"][0])
        return ConfigFile(scope.root / table["unless" if in_force else "file"], tuple(table["keys"]))

    def facts(self, stem: str) -> dict[str, Any]:
        """Another TOML file of its folder, which adapters/_schemas/`stem`.json describes."""
        return _facts(self.id, stem)

    def program(self) -> str | None:
        import shutil

        return next(filter(None, map(shutil.which, self.data.get("programs", ()))), None)

    def is_installed(self) -> bool:
        """Its program is on PATH, or its folder is in the user's home."""
        return bool(self.program()) or any(os.path.isdir(self.home_path(path)) for path in self.data.get("folders", ()))


@cache
def _facts(agent_id: str, stem: str) -> dict[str, Any]:
    return tomllib.loads(read_whole(f"{dialects.ADAPTERS}/{agent_id}/{stem}.toml").decode())


@cache
def agent(agent_id: str) -> Agent:
    return Agent(agent_id, _facts(agent_id, "wiring"))


@cache
def every_agent() -> tuple[Agent, ...]:
    return tuple(map(agent, agent_ids()))


def agents_files() -> list[str]:
    """Every agent's hook, permission and sandbox files."""
    return sorted({path for each in every_agent() for path in each.dialect.data.get("protect", ())})


def named(given: str | Iterable[str]) -> tuple[str, ...]:
    """The words given on the command line, checked and in their own spelling: ids, `all` and `detected`."""
    return names(given, (*agent_ids(), ALL, DETECTED), "agent")


def choose(given: str | Iterable[str]) -> tuple[str, ...]:
    """As `named`, with `detected` looked up. `all` stays as it is."""
    words = named(given)
    if not words:
        raise CrosshookError(f"name the agents: {ALL}, {DETECTED}, or ids joined by commas")
    found = [each.id for each in every_agent() if each.is_installed()] if DETECTED in words else []
    return tuple(dict.fromkeys([*(word for word in words if word != DETECTED), *found]))


def choose_some(given: str | Iterable[str]) -> list[str]:
    """As `choose`, where finding no agent is an error."""
    chosen = choose(given)
    if not chosen:
        raise CrosshookError("no agent was found on this machine. Name one, or use: all")
    return list(chosen)


def hookable(given: str | Iterable[str], scope: Scope) -> list[str]:
    """As `choose`, for a hook. In a project an agent with home config only counts when named, not when found."""
    words = named(given)
    return [
        each
        for each in choose(words)
        if each == ALL or (agent(each).has_hooks and (scope.user or each in words or not agent(each).home_only))
    ]


def to_bind(hooked: Iterable[str], scope: Scope) -> list[str]:
    """Those of `hookable`'s agents that a project reaches only by a bound entry."""
    return [each for each in hooked if each != ALL and agent(each).home_only and not scope.user]


def select(given: str | Iterable[str]) -> list[str]:
    """As `choose`, with `all` spelled out."""
    chosen = choose(given)
    return agent_ids() if ALL in chosen else list(chosen)


def listed_at(config: Config, route: tuple[str | int, ...], table: dict[str, Any]) -> list[str]:
    """The ids in the `agents` of the table at `route` in crosshook.toml; all of them by default."""
    with config.blaming((*route, "agents")):
        words = names(table.get("agents", ALL), (*agent_ids(), ALL), "agent")
        return select(words)


def reached(listed: Iterable[str], scope: Scope) -> list[Agent]:
    """The agents that a hook's list wires. In a project, `all` leaves out those with home config only."""
    ids = set(listed)
    return [
        each
        for each in every_agent()
        if each.has_hooks and (each.id in ids or (ALL in ids and (scope.user or not each.home_only)))
    ]
