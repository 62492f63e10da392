"""`guard health`: is the guard wired, and does each of its heads still deny a bad call?"""

from __future__ import annotations

from dataclasses import dataclass

from crosshook.config import Config, Scope
from crosshook.guard.settings import guards_in_force, setting_of
from crosshook.runtime.builtins.guard.health import check
from crosshook.runtime.store.pause import PAUSE_FILE, pause_seconds_left
from crosshook.sync import sync


@dataclass(frozen=True)
class Check:
    scope: str
    part: str  # a head, or "wiring"
    problem: str | None


def health(project: Scope) -> list[Check]:
    configs = guards_in_force(project)
    if not configs:
        return [Check("-", "wiring", "the guard is not set up. Run: crosshook guard init")]
    return [each for config in configs for each in (_wiring(config), *heads_of(config, project))]


def heads_of(config: Config, project: Scope) -> list[Check]:
    setting = setting_of(config, project.root)
    return [Check(setting.scope, head, problem) for head, problem in check(setting).items()]


def _wiring(config: Config) -> Check:
    """The heads are tried from this package, which stands for the installed copy only while the two are the same."""
    scope, flag = ("user", " --user") if config.scope.user else ("project", "")
    if pause_seconds_left():
        return Check(scope, "wiring", f"broken hooks are skipped: crosshook is paused. To end that: rm {PAUSE_FILE}")
    if changes := sync(config.scope, dry_run=True).changes:
        return Check(
            scope, "wiring", f"{config.scope.shown(changes[0].path)} is out of date. Run: crosshook sync{flag}"
        )
    return Check(scope, "wiring", None)
