"""Whether a script that an agent starts here is confined, and how a user could get out."""

import os
import shutil
import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from crosshook.adapters.registry import agent
from crosshook.commands.sandbox import bubblewrap
from crosshook.config import Config
from crosshook.editing import read_data
from crosshook.outputs.sandbox import Native, natives
from crosshook.outputs.sync import SyncResult
from crosshook.runtime.errors import CrosshookError
from crosshook.runtime.store.folders import walls_file

BY_ITS_OWN, UNDER_RUN, NOT_CONFINED = "by its own sandbox", "only under crosshook run", "no"


@dataclass(frozen=True)
class Confinement:
    agent: str
    confined: str
    ways_out: list[str]
    #: `[sandbox]` asks for its own sandbox, and a sync would put that in force.
    lapsed: bool = False


def confinement(synced: Iterable[SyncResult], agents: Iterable[str], here: Path) -> list[Confinement]:
    """`synced` are dry runs."""
    found: dict[str, Confinement] = {}
    for one in synced:
        config, changing = one.config, {change.path for change in one.changes}
        for native in natives(config):
            earlier = found.get(native.agent.id)
            if not earlier or earlier.confined != BY_ITS_OWN:
                found[native.agent.id] = _of_its_own(native, config, native.file in changing, here)
    return [found.get(each) or _without(each, "") for each in sorted({*agents, *found})]


def _of_its_own(native: Native, config: Config, drifted: bool, here: Path) -> Confinement:
    each, scope = native.agent, config.scope
    code, own = each.code("sandbox"), each.facts("sandbox")["own"]
    assert code
    if native.off or drifted:
        sync = f"{scope.shown(native.file)} is out of step. Run: crosshook sync{' --user' * scope.user}"
        return _without(each.id, native.off or sync, lapsed=not native.off)
    if os.name == "nt":
        return _without(each.id, "its sandbox is not known to work on Windows")
    if each.root_only and not scope.user and scope.root != here.resolve():
        return _without(each.id, "it takes the repo's sandbox only when started at the root")
    ways_out = [*own["ways_out"], *(f"its {key}" for key in code.loosened_by(read_data(native.file)))]
    for path in (path for name in own["outranked_by"] for path in each.paths(name, scope.project_in_use().root)):
        try:
            settings = read_data(path) or {}
        except CrosshookError:
            continue
        if key := path != native.file and code.overruled_by(settings):
            return _without(each.id, f"{key} in {scope.shown(path)} outranks the repo's sandbox")
    return Confinement(each.id, BY_ITS_OWN + "".join(_lacking(own["programs"])), ways_out)


def _lacking(programs: list[str]) -> Iterator[str]:
    if sys.platform == "linux" and (missing := [name for name in programs if not shutil.which(name)]):
        yield f", which runs nothing until you install {' and '.join(missing).replace('bwrap', 'bubblewrap')}"


def _without(agent_id: str, why: str, *, lapsed: bool = False) -> Confinement:
    can_run = sys.platform == "linux" and agent(agent_id).facts("sandbox") and bubblewrap.program(None)
    ways_out = [why or ("starting it without run" if can_run else "nothing holds a script")]
    return Confinement(agent_id, UNDER_RUN if can_run else NOT_CONFINED, ways_out, lapsed)


def under_run() -> list[str]:
    return ["This shell is under crosshook run, so all that it starts is confined."] * os.path.exists(walls_file())
