"""The claims that a config's hooks make: our folder, and each agent's entries."""

from __future__ import annotations

from typing import NamedTuple

from crosshook.config import Config, Scope
from crosshook.editing import Claim, OwnedFile
from crosshook.runtime.state import source_checksum
from crosshook.wiring import entries
from crosshook.wiring.agents import ConfigFile, agent
from crosshook.wiring.commands import Location
from crosshook.wiring.compiling import compile_hook, dumped, hook_list, launcher_files, slots_by_host
from crosshook.wiring.slots import CompiledHook, Slot


class Wiring(NamedTuple):
    """A config's hooks, worked out. `slots` and `files` are by the agent that holds the entry."""

    config: Config
    location: Location
    hooks: list[CompiledHook]
    slots: dict[str, list[Slot]]
    files: dict[str, ConfigFile]  # an agent with home config only has none in a project

    @classmethod
    def of(cls, config: Config) -> Wiring:
        scope = config.scope
        hooks = [compile_hook(hook, scope) for hook in config.hooks]
        slots = slots_by_host(hooks)
        files = {host: file for host in slots if (file := agent(host).config_file(scope))}
        return cls(config, location_of(scope), hooks, slots, files)

    def listed(self, kind: str) -> dict[str, object]:
        scope = self.config.scope
        names = {host: str(file.path) if scope.user else scope.shown(file.path) for host, file in self.files.items()}
        return hook_list(self.config, self.hooks, kind, self.location, names)

    def own_files(self) -> dict[str, bytes]:
        """What `.crosshook/` holds, apart from the ledger."""
        config = self.config
        if not config.raw or not any(table for name, table in config.data.items() if name != "version"):
            return {}
        listed = {**self.listed("user" if config.scope.user else "project"), "source": source_checksum(config.raw)}
        launcher = launcher_files(hook["builtin"] for hook in self.hooks if "builtin" in hook) if self.hooks else {}
        return {**launcher, "hooks.json": dumped(listed)}

    def claims(self) -> list[Claim]:
        folder = self.config.scope.folder
        found: list[Claim] = [OwnedFile(folder / name, data) for name, data in self.own_files().items()]
        for host, file in self.files.items():
            found += entries.claims(agent(host), self.slots[host], file, self.location, folder)
        return found


def location_of(scope: Scope) -> Location:
    return Location.at("crosshook:user", scope.folder, "crosshook sync --user") if scope.user else Location()
