"""Will this agent load these hooks, here? `install`, `sync`, `status` and `doctor` all ask it of this package."""

from collections.abc import Iterator
from functools import cached_property

from crosshook.adapters.registry import Agent, ConfigFile
from crosshook.config import Scope
from crosshook.outputs.sync import SyncResult
from crosshook.outputs.wiring.hook_file import faults
from crosshook.reports.in_force import bound, places, switches, versions
from crosshook.reports.in_force.places import Obstacle


class Inspection:
    """One scope's wiring on this machine, as it is once `synced` is written."""

    def __init__(self, synced: SyncResult, *, in_subfolder: bool = False) -> None:
        self.synced, self.scope, self._in_subfolder = synced, synced.config.scope, in_subfolder

    def hook_file(self, each: Agent) -> ConfigFile | None:
        return each.config_file(Scope.home() if each.home_only else self.scope)

    def natives(self, each: Agent) -> list[str]:
        return [slot.native for slot in self.synced.wiring.slots.get(each.host.id, ()) if slot.judged]

    def obstacles(self, each: Agent) -> list[Obstacle]:
        file, scope, natives = self.hook_file(each), self.scope, self.natives(each)
        if file is None:
            return []
        is_bindable = each.needs_binding and not scope.user and natives
        found = list(
            bound.obstacles(self.synced, each, natives, in_subfolder=self._in_subfolder) if is_bindable else ()
        )
        if any(one.effect == "unbound" for one in found):
            return found
        trust = list(switches.lacking(each, scope, file, natives))
        if each.data.get("home_needs_no_trust") and each.id in self.synced.bound and not found:
            trust = [one for one in trust if one.effect != "untrusted"]  # its bound entry runs it all
        is_in_use = each.id in self.synced.wiring.named or each.is_installed()
        return [
            *versions.too_old(each),
            *places.without_a_shell(each),
            *self._of_the_file(each),
            *switches.turned_off(each, scope),
            *places.read_elsewhere(each, scope, file, natives),
            *found,
            *(places.skipped_in_subfolders(each, scope) if is_in_use else ()),
            *self._left_behind(each),
            *trust,
        ]

    def in_every_clone(self, each: Agent) -> list[Obstacle]:
        """Those that the repo itself holds, whatever the machine."""
        thrown = switches.turned_off(each, self.scope, committed=True)
        return [*self._of_the_file(each), *thrown, *self._left_behind(each)]

    def _of_the_file(self, each: Agent) -> Iterator[Obstacle]:
        file = each.config_file(self.scope)
        for fault in faults(each, self.scope, file, self.natives(each)) if file else ():
            yield from [Obstacle("off", fault.what, fault.fix)] * fault.costs_our_hooks

    def _left_behind(self, each: Agent) -> Iterator[Obstacle]:
        needed = [file.path for file in [each.config_file(self.scope)] if file] + [self.scope.folder]
        return places.left_behind(map(self.scope.shown, needed), self.ignored)

    @cached_property
    def ignored(self) -> set[str]:
        """The generated files that git ignores."""
        return places.ignored_by_git(self.synced)
