"""The agents: what each folder says of its own, and how some of them are chosen."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, overload

from crosshook.config import Scope
from crosshook.config.agent_folders import code_of, facts_of, groups_hooks, host_of
from crosshook.config.hooks import ALL, Hook, names
from crosshook.config.scope import home_path
from crosshook.editing import read_bytes, read_data
from crosshook.runtime.codec import dialect as dialects
from crosshook.runtime.codec.dialect import Dialect, agent_ids
from crosshook.runtime.errors import CrosshookError

if TYPE_CHECKING:
    from types import ModuleType

    from crosshook.adapters.facts import (
        BundleFacts,
        EntryStyle,
        InstructionFacts,
        ManagedFacts,
        PartFacts,
        PermissionFacts,
        SandboxFacts,
        WiringFacts,
    )

DETECTED = "detected"


class ConfigFile(NamedTuple):
    path: Path
    keys: tuple[str, ...]  # where the events stand in it


class Agent(NamedTuple):
    id: str
    data: WiringFacts

    @property
    def dialect(self) -> Dialect:
        return dialects.load(self.id)

    @property
    def folder(self) -> Path:
        return Path(dialects.ADAPTERS, self.id)

    @property
    def host(self) -> Agent:
        """The agent whose entry serves this one: itself, unless the two share a hook file."""
        return agent(host_of(self.id))

    @property
    def entry(self) -> EntryStyle:
        return self.host.data.get("entry", {})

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

    @property
    def needs_binding(self) -> bool:
        return self.home_only or self.root_only

    def trust_files(self) -> list[str]:
        """Where an agent that needs a binding in subfolders records which folders it trusts. None, if it never asks."""
        module = self.code("folder_trust")
        return [str(self.home_path(name)) for name in module.FILES] if module else []

    def list_keys(self, keys: Iterable[str], native: str) -> tuple[str, ...]:
        """Where one event's entries stand, given where the events do."""
        return tuple(keys) if "event_key" in self.entry else (*keys, native)

    def groups_hooks(self, native: str) -> bool:
        return groups_hooks(self.id, native)

    def home_path(self, path: str, *, own: bool = False) -> Path:
        """Expands `~/...`, minding what moves its host's folder, or with `own` only what moves its own."""
        data = self.data if own else self.host.data
        moves = {**data.get("moved_by", {}), **(data.get("moved_on_windows", {}) if os.name == "nt" else {})}
        found = home_path(path, moves)
        if "profiles" not in data:
            return found
        home = home_path(data["profiles"]["home"], moves)
        name = (read_bytes(home / data["profiles"]["active"]) or b"").decode(errors="replace").strip()
        profile = home / data["profiles"]["folder"] / name
        active = re.fullmatch(r"[\w-]{1,64}", name) and profile.is_dir()
        return profile / found.relative_to(home) if active and found.is_relative_to(home) else found

    def other_profiles(self, path: Path) -> dict[str, Path]:
        """Where each profile that is not the active one has the file at `path`."""
        if "profiles" not in self.data:
            return {}
        facts = self.data["profiles"]
        active, home = self.home_path(facts["home"]), home_path(facts["home"], self.data.get("moved_by"))
        homes = {"default": home} | {each.name: each for each in sorted(home.glob(f"{facts['folder']}/*/"))}
        return {name: each / path.relative_to(active) for name, each in homes.items() if each != active}

    def paths(self, name: str, root: Path) -> list[Path]:
        """The files that its data means by `name`. Of those that a `*` finds, the last in order comes first."""
        variable, _, below = name[1:].partition("/")
        if name.startswith("$") and not os.environ.get(variable):
            return []
        path = self.home_path(name) if name.startswith("~") else root / name
        path = Path(os.environ[variable], below) if name.startswith("$") else path
        return sorted(path.parent.glob(path.name), reverse=True) if "*" in path.name else [path]

    def config_file(self, scope: Scope) -> ConfigFile | None:
        table = self.host.data.get("user") if scope.user else self.host.data.get("project")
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
        return ConfigFile(scope.root / (table["unless"] if in_force else table["file"]), tuple(table["keys"]))

    @overload
    def facts(self, stem: Literal["instructions"]) -> InstructionFacts: ...
    @overload
    def facts(self, stem: Literal["permissions"]) -> PermissionFacts: ...
    @overload
    def facts(self, stem: Literal["parts"]) -> PartFacts: ...
    @overload
    def facts(self, stem: Literal["bundle"]) -> BundleFacts: ...
    @overload
    def facts(self, stem: Literal["managed"]) -> ManagedFacts: ...
    @overload
    def facts(self, stem: Literal["sandbox"]) -> SandboxFacts: ...
    def facts(self, stem: str) -> Any:
        """Another TOML file of its folder, or what holds for an agent that lacks it."""
        return facts_of(self.id, stem)

    def code(
        self, stem: Literal["folder_trust", "permissions", "recipe", "sandbox", "transcripts", "trust"]
    ) -> ModuleType | None:
        """A Python file of its folder, if it has that one."""
        return code_of(self.id, stem)

    def step(self, scope: Scope) -> str | None:
        """How a person gets it to trust our entries."""
        return self.data.get("user_step") if scope.user or self.home_only else self.data.get("trust")

    def program(self) -> str | None:
        import shutil

        return next(filter(None, map(shutil.which, self.data.get("programs", ()))), None)

    def is_installed(self) -> bool:
        """Its program is on PATH, or its folder is in the user's home."""
        return bool(self.program()) or any(os.path.isdir(self.home_path(path)) for path in self.data.get("folders", ()))


@cache
def agent(agent_id: str) -> Agent:
    return Agent(agent_id, facts_of(agent_id))


@cache
def every_agent() -> tuple[Agent, ...]:
    return tuple(map(agent, agent_ids()))


def agents_files() -> list[str]:
    """Every agent's hook, permission and sandbox files, and its switches. `$NAME/...` is where a variable moves one."""
    return sorted({path for each in every_agent() for path in _files_of(each)})


def _files_of(each: Agent) -> list[str]:
    switches = [file for switch in each.data.get("off", ()) for file in switch.get("files", ())]
    paths = [*each.dialect.data.get("protect", ()), *switches]
    moves = (each.data.get("moved_by", {}) | each.data.get("moved_on_windows", {})).items()
    return paths + [f"${name}{path[len(at) :]}" for name, at in moves for path in paths if path.startswith(at + "/")]


class Selection(Sequence[str]):
    """Agents as a person named them: ids, `all` and `detected`. As a sequence, it is the ids that those stand for."""

    def __init__(self, words: tuple[str, ...]) -> None:
        self.words = words
        #: Those that were named by id.
        self.named = [word for word in words if word not in (ALL, DETECTED)]
        found = [each.id for each in every_agent() if each.is_installed()] if DETECTED in words else []
        #: As crosshook.toml keeps them: `detected` is looked up, and `all` stays as it is.
        self.listed = list(dict.fromkeys([*(word for word in words if word != DETECTED), *found]))
        self._ids = agent_ids() if ALL in words else self.listed

    def __getitem__(self, index: Any) -> Any:
        return self._ids[index]

    def __iter__(self) -> Iterator[str]:
        return iter(self._ids)

    def __len__(self) -> int:
        return len(self._ids)

    def required(self) -> Selection:
        if not self:
            raise CrosshookError("no agent was found on this machine. Name one, or use: all")
        return self

    def hooked(self) -> list[Agent]:
        """Those that a hook reaches."""
        return [each for each in every_agent() if each.id in self._ids and each.has_hooks]


def select(given: str | Iterable[str]) -> Selection:
    """The one way to choose agents. It takes words from the command line or the config, in any letter case."""
    words = given.words if isinstance(given, Selection) else names(given, (*agent_ids(), ALL, DETECTED), "agent")
    if not words:
        raise CrosshookError(f"name the agents: {ALL}, {DETECTED}, or ids joined by commas")
    return Selection(words)


def reached_by(hook: Hook) -> list[Agent]:
    """The agents in which our entries run it."""
    spared = {host_of(each) for each in hook.not_in}
    return [each for each in select(hook.agents).hooked() if each.host.id not in spared]
