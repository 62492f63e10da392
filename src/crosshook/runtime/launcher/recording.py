"""Logs a call at a scope that has no log of its own, where the record would otherwise be missing or untrue."""

from __future__ import annotations

import os

from crosshook.runtime.launcher.hooklist import HookList
from crosshook.runtime.store.repos import enclosing_repo

TYPE_CHECKING = False
if TYPE_CHECKING:
    from crosshook.runtime.engine.compiled import CompiledHook
    from crosshook.runtime.engine.trace import Trace


def implied_log(hooks: HookList, due: list[CompiledHook], trace: Trace) -> list[CompiledHook]:
    """A log hook, if a grant was made or used, a hook that only observes has spoken, or another scope logs the call."""
    if any(hook.get("builtin") == "log" for hook in due):
        return []
    observed = any(run.observed and run.failure for run in trace.runs) or trace.would or trace.grant
    lists = _others_that_log(hooks, trace.event.event, trace.event.cwd)
    if not (observed or lists):
        return []
    # Its table says how many files are kept, so it must be that of the log which the record joins.
    table = (lists[0] if lists else hooks).data["tables"].get("log", {})
    hook = hooks.hooks[0].copy()
    hook.update({"name": "log", "builtin": "log", "records": True, "table": table})
    return [hook]


def _logs(hooks: HookList, event: str) -> bool:
    return any(hook.get("builtin") == "log" and event in hook["events"] for hook in hooks.hooks)


def _others_that_log(hooks: HookList, event: str, cwd: str | None) -> list[HookList]:
    config = os.environ.get("XDG_CONFIG_HOME", "")
    roots = [os.path.join(config if os.path.isabs(config) else os.path.expanduser("~/.config"), "crosshook")]
    roots += [enclosing_repo(cwd)] if cwd and hooks.scope in ("user", "plugin", "managed") else []
    found = []
    for folder in (os.path.join(root, ".crosshook") for root in roots):
        try:
            other = HookList(folder, "hooks")
            found += [other] if folder != hooks.folder and _logs(other, event) else []
        except (OSError, ValueError, LookupError, TypeError, AttributeError):
            continue  # there is none; and a project's list is not to be trusted
    return found
