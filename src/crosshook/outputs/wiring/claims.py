"""The claims that a config's hooks make: our folder, and each agent's entries."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, NamedTuple

from crosshook import __version__
from crosshook.adapters.registry import Agent, ConfigFile, agent, reached_by, select
from crosshook.config import Config, Scope, resolve
from crosshook.config.layers import package_sums
from crosshook.config.model import PACK
from crosshook.config.pack_copies import PACKS, files_in
from crosshook.editing import Block, Claim, OwnedFile, read_text, split_block
from crosshook.outputs.wiring import entries, javascript
from crosshook.outputs.wiring.command_lines import Location
from crosshook.outputs.wiring.compiling import compile_hook, dumped, hook_list, slots_by_host
from crosshook.outputs.wiring.runtime_file import launcher_files
from crosshook.outputs.wiring.slots import CompiledHook, Slot
from crosshook.runtime.checksum import source_checksum
from crosshook.runtime.engine.compiled import CompiledList, ListScope
from crosshook.runtime.matching.paths import PathList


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
        compiled = [compile_hook(hook) for hook, _ in resolve(config).hooks]
        reached = {host for hook in compiled for host in hook["agents"]}
        hooks = [
            hook for hook in compiled if hook["agents"] or "not_in" not in hook or hook.get("missed_by") in reached
        ]
        slots = slots_by_host(hooks, "user" if scope.user else "project")
        files = {host: file for host in slots if (file := agent(host).config_file(scope))}
        return cls(config, location_of(scope), hooks, slots, files)

    @property
    def agents(self) -> list[Agent]:
        """Those that some hook reaches."""
        listed = {each.id for hook, _ in resolve(self.config).hooks for each in reached_by(hook)}
        return select(listed).hooked() if listed else []

    @property
    def named(self) -> set[str]:
        """The agents that some hook names by id."""
        return {
            name
            for hook, _ in resolve(self.config).hooks
            for name in select(hook.agents).named
            if name not in hook.not_in
        }

    def listed(self, kind: ListScope) -> CompiledList:
        scope = self.config.scope
        names = {host: str(file.path) if scope.user else scope.shown(file.path) for host, file in self.files.items()}
        return hook_list(self.config, self.hooks, kind, self.location, names)

    def sources(self) -> dict[str, Any]:
        """The checksums by which the launcher tells that a config has changed since."""
        packages = package_sums(self.config)
        return {"source": source_checksum(self.config.raw or b""), **({"sources": packages} if packages else {})}

    def own_files(self) -> dict[str, bytes]:
        """What `.crosshook/` holds, apart from the ledger."""
        config = self.config
        says_something = any(table for name, table in config.data.items() if name not in ("version", "agents"))
        if not config.raw or not (says_something or self.hooks):
            return {}
        compiled = self.listed("user" if config.scope.user else "project")
        listed = {"release": __version__, **compiled, **self.sources()}
        launcher = launcher_files() if self.hooks or "pack" in config.data else {}
        return {**launcher, **javascript.files_for(self.hooks), "hooks.json": dumped(listed)}

    def _pack_copies(self) -> Iterator[Claim]:
        root = self.config.scope.root
        for layer in resolve(self.config).layers:
            if layer.kind == PACK and layer.folder.count(PACKS) == 1:  # which holds the packs that it uses
                for name, file in files_in(layer.config.scope.root).items():
                    yield OwnedFile(root / layer.folder / name, file.data, file.executable, exact=True)
            if layer.kind == PACK:  # its handlers import the module from beside its own crosshook.toml
                for name, data in javascript.files_for(map(compile_hook, layer.config.hooks)).items():
                    yield OwnedFile(root / layer.folder / ".crosshook" / name, data)

    def claims(self) -> list[Claim]:
        folder = self.config.scope.folder
        found: list[Claim] = [OwnedFile(folder / name, data) for name, data in self.own_files().items()]
        found += self._pack_copies()
        for host, file in self.files.items():
            found += entries.claims(agent(host), self.slots[host], file, self.location, folder)
        return found + (_unignoring(self.config.scope) if found else [])


def location_of(scope: Scope) -> Location:
    return Location.at("crosshook:user", scope.folder, "crosshook sync --user") if scope.user else Location()


def _unignoring(scope: Scope) -> list[Claim]:
    """Keeps `.crosshook/` in git where .gitignore would drop it, unless that drops crosshook.toml too."""
    path = scope.root / ".gitignore"
    saved = None if scope.user or path.is_symlink() or not path.is_file() else read_text(path, strict=False)
    if saved is None:
        return []
    ignored = PathList(
        split_block(saved.text, path)[0].splitlines(), scope.root.as_posix(), gitignore=True, further=False
    )
    lost = ignored.lists(scope.folder.as_posix()) and not ignored.lists(scope.source.as_posix(), is_folder=False)
    return [Block(path, "!/.crosshook/")] if lost else []
