"""The guard as the launcher would set it up here."""

from __future__ import annotations

from pathlib import Path

from crosshook.adapters.registry import agents_files
from crosshook.config import Config, Layer, Scope, load, resolve
from crosshook.config.layers import resolve_with_local
from crosshook.config.origins import FOLDER
from crosshook.runtime.event import PRE_TOOL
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


def guards_of(config: Config) -> list[Layer]:
    """Each layer of one scope that wires the guard. A person's overlay runs only through the team's entries."""
    is_gated = any(PRE_TOOL in hook.events for hook, _ in resolve(config).hooks)
    return [layer for layer in (resolve_with_local if is_gated else resolve)(config).layers if is_wired(layer.config)]


def guards_in_force(project: Scope) -> list[Config]:
    """Those that judge every call here. A package's judges only the calls that concern it."""
    layers = (layer for scope in (project, Scope.home()) for layer in guards_of(load(scope)))
    return [layer.config for layer in layers if layer.kind != FOLDER]
