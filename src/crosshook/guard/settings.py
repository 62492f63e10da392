"""The guard as the launcher would set it up here."""

from __future__ import annotations

from pathlib import Path

from crosshook.config import Config, Scope, load
from crosshook.runtime.setting import Setting
from crosshook.wiring.agents import agents_files


def is_wired(config: Config) -> bool:
    return any(hook.builtin == "guard" for hook in config.hooks)


def setting_of(config: Config, project: Path, *, trial: bool = False) -> Setting:
    base = config.scope.root
    return Setting(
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
