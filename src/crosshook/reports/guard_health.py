"""The guard as the launcher would set it up here, and whether each of its heads still denies a bad call."""

from dataclasses import dataclass
from pathlib import Path

from crosshook.adapters.registry import agents_files
from crosshook.config import Config, Layer, Scope, load, resolve
from crosshook.config.layers import resolve_with_local
from crosshook.config.model import FOLDER
from crosshook.outputs.managed import installed as managed
from crosshook.outputs.sync import sync
from crosshook.runtime.builtins.guard.health import check
from crosshook.runtime.engine.builtin import HookSetup
from crosshook.runtime.event import PRE_TOOL
from crosshook.runtime.store.folders import PAUSE_FILE, pause_seconds_left


def is_wired(config: Config) -> bool:
    return any(hook.builtin == "guard" for hook in config.hooks)


def setting_of(config: Config, project: Path, *, trial: bool = False) -> HookSetup:
    base = config.scope.root
    return HookSetup(
        config.data.get("guard", {}),
        str(project),
        scope="user" if config.scope.user else "managed" if _is_managed(config) else "project",
        base=str(base),
        protected=agents_files(),
        scripts=[str(base / hook.script) for hook in config.hooks if hook.script],
        trial=trial,
    )


def _is_managed(config: Config) -> bool:
    own = managed.scope()
    return own is not None and config.scope.root.is_relative_to(own.root)


def _managed_guards() -> list[Layer]:
    return [layer for layer in managed.layers() if is_wired(layer.config)]


def guards_of(config: Config) -> list[Layer]:
    """Each layer of one scope that wires the guard. A person's overlay runs only through the team's entries."""
    is_gated = any(PRE_TOOL in hook.events for hook, _ in resolve(config).hooks)
    return [layer for layer in (resolve_with_local if is_gated else resolve)(config).layers if is_wired(layer.config)]


def guards_in_force(project: Scope) -> list[Config]:
    """Those that judge every call here. A package's judges only the calls that concern it."""
    layers = (layer for scope in (project, Scope.home()) for layer in guards_of(load(scope)))
    return [layer.config for layer in (*layers, *_managed_guards()) if layer.kind != FOLDER]


@dataclass(frozen=True)
class Check:
    scope: str
    part: str  # a head, or "wiring"
    problem: str | None


def health(project: Scope) -> list[Check]:
    configs = [config for config in (load(project), load(Scope.home())) if guards_of(config)]
    checks = [each for config in configs for each in (_wiring(config), *heads_of(config, project))]
    if (found := managed.installed()) and (guards := _managed_guards()):
        faults = [*found.faults, *(fault for each in found.agents for fault in each.faults)]
        problem = f"{faults[0]}. To mend that, {managed.REPAIR}" if faults else None
        checks += [Check("managed", "wiring", problem), *_heads(guards, project)]
    return checks or [Check("-", "wiring", "the guard is not set up. Run: crosshook guard init")]


def heads_of(config: Config, project: Scope) -> list[Check]:
    """Those of every guard in one scope."""
    return _heads(guards_of(config), project)


def _heads(guards: list[Layer], project: Scope) -> list[Check]:
    settings = [setting_of(layer.config, project.root) for layer in guards]
    found = (Check(each.scope, head, problem) for each in settings for head, problem in check(each).items())
    return list(dict.fromkeys(found))


def _wiring(config: Config) -> Check:
    """The heads are tried from this package, which stands for the installed copy only while the two are the same."""
    scope, flag = ("user", " --user") if config.scope.user else ("project", "")
    if pause_seconds_left():
        return Check(scope, "wiring", f"broken hooks are skipped: crosshook is paused. To end that: rm {PAUSE_FILE}")
    if changes := sync(config.scope, dry_run=True, cover=None, upgrading=False).changes:
        return Check(
            scope, "wiring", f"{config.scope.shown(changes[0].path)} is out of date. Run: crosshook sync{flag}"
        )
    return Check(scope, "wiring", None)
