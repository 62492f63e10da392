"""Will this agent load these hooks, here? `install`, `sync`, `status` and `doctor` all ask it of this package."""

from collections.abc import Iterator
from functools import cached_property

from crosshook.adapters.registry import Agent, ConfigFile
from crosshook.config import Scope
from crosshook.outputs.sync import SyncResult
from crosshook.outputs.wiring.binding import binding_of
from crosshook.outputs.wiring.hook_file import faults
from crosshook.reports.in_force import places, switches
from crosshook.reports.in_force import switches as trust
from crosshook.reports.in_force.places import Effect, Obstacle


class Inspection:
    """One scope's wiring on this machine, as it is once `synced` is written."""

    def __init__(self, synced: SyncResult) -> None:
        self.synced, self.scope = synced, synced.config.scope

    def hook_file(self, each: Agent) -> ConfigFile | None:
        return each.config_file(Scope.home() if each.home_only else self.scope)

    def natives(self, each: Agent) -> list[str]:
        return [slot.native for slot in self.synced.wiring.slots.get(each.host.id, ()) if slot.judged]

    def obstacles(self, each: Agent) -> list[Obstacle]:
        file, scope = self.hook_file(each), self.scope
        if file is None:
            return []
        bound = each.id in self.synced.bound
        if each.home_only and not scope.user and not bound:
            return [Obstacle("unbound", "not bound on this machine", "run crosshook sync --bind")]
        natives = self.natives(each)
        files = dict.fromkeys([file, each.config_file(Scope.home()) if bound else None])
        found = [fault for one in files if one for fault in faults(each, scope, one, natives) if fault.costs_our_hooks]
        return [
            *(Obstacle("off", fault.what, fault.fix) for fault in found),
            *switches.turned_off(each, scope),
            *places.read_elsewhere(each, scope, file, natives),
            *(self._of_the_binding(each, natives) if bound else places.skipped_in_subfolders(each, scope)),
            *places.left_behind(scope, file, self._ignored),
            *trust.lacking(each, scope, file, natives),
        ]

    def _of_the_binding(self, each: Agent, natives: list[str]) -> Iterator[Obstacle]:
        binding, rebind = binding_of(self.scope), "run crosshook sync --bind"
        if binding and self.synced.bound_earlier:
            changed = binding.changed_file(self.scope.root) or self.scope.source.name
            what = f"{changed} has changed since this repo was bound, so its bound entry runs the earlier hooks"
            yield Obstacle("bound earlier", what, f"review the change, then {rebind}")
        if binding and binding.repo != self.scope.root and not places.covers_worktrees(each, self.scope, natives):
            effect: Effect = "off" if each.home_only else "root only"
            yield Obstacle(effect, "its bound entry is from 0.1.0, and covers no worktree", f"{rebind} here")

    @cached_property
    def _ignored(self) -> set[str]:
        return places.ignored_by_git(self.synced.wiring)
