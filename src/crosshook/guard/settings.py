"""The guard as the launcher would set it up here."""

from __future__ import annotations

from pathlib import Path

from crosshook.adapters.registry import agents_files
from crosshook.config import Config, Scope, load, resolve
from crosshook.config.origins import PACK
from crosshook.runtime.launcher.builtin import HookSetup


def is_wired(config: Config) -> bool:
    return any(hook.builtin == "guard" for hook in config.hooks)


def setting_of(config: Config, project: Path, *, trial: bool = False) -> HookSetup:
    base = config.scope.root
    return HookSetup(
        config.data.get("guard", {}),
        str(project),
        scope="user" if config.scope.user else "project",
        base=str(base),
        protected=agents_files(),
        scripts=[str(base / hook.script) for hook in config.hooks if hook.script],
        trial=trial,
    )


def guards_in_force(project: Scope) -> list[Config]:
    """The project's guard and the user's, where they are wired. Both judge every call."""
    return [config for config in (load(project), load(Scope.home())) if is_wired(config)]


def guards_of_packs(project: Scope) -> list[Config]:
    layers = resolve(load(project), load(Scope.home())).layers
    return [layer.config for layer in layers if layer.kind == PACK and is_wired(layer.config)]
