"""`guard health`: is the guard wired, and does each of its heads still deny a bad call?"""

from __future__ import annotations

from dataclasses import dataclass

from crosshook.config import Config, Scope, load
from crosshook.guard.settings import guards_of, setting_of
from crosshook.runtime.builtins.guard.health import check
from crosshook.runtime.store.pause import PAUSE_FILE, pause_seconds_left
from crosshook.sync import sync


@dataclass(frozen=True)
class Check:
    scope: str
    part: str  # a head, or "wiring"
    problem: str | None


def health(project: Scope) -> list[Check]:
    configs = [config for config in (load(project), load(Scope.home())) if guards_of(config)]
    if not configs:
        return [Check("-", "wiring", "the guard is not set up. Run: crosshook guard init")]
    return [each for config in configs for each in (_wiring(config), *heads_of(config, project))]


def heads_of(config: Config, project: Scope) -> list[Check]:
    """Those of every guard in one scope."""
    settings = [setting_of(layer.config, project.root) for layer in guards_of(config)]
    found = (Check(each.scope, head, problem) for each in settings for head, problem in check(each).items())
    return list(dict.fromkeys(found))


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
