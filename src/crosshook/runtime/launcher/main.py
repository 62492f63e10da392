"""One hook call, from the agent's payload to its reply."""

from __future__ import annotations

import os
import sys
import time

from crosshook.runtime import payload, state
from crosshook.runtime.decision import Decision
from crosshook.runtime.degrading import degraded
from crosshook.runtime.dispatch import Run, Trace, judge
from crosshook.runtime.event import STOP_EVENTS
from crosshook.runtime.launcher import script
from crosshook.runtime.launcher.hooklist import NESTED, HookList
from crosshook.runtime.launcher.journal import Journal, cause_of_death, read_steps
from crosshook.runtime.launcher.runner import TRIAL, Runner
from crosshook.runtime.reply import encode

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from types import CodeType
    from typing import Any, NoReturn

    from crosshook.runtime.call import Call
    from crosshook.runtime.launcher.hooklist import Hook
    from crosshook.runtime.reply import Reply

OWN_SECONDS = 5  # for reading the payload, and again for answering
STALE = (
    "crosshook: crosshook.toml has changed since the last sync, so the earlier hooks still rule. Run: crosshook sync"
)


def main(folder: str, arguments: list[str], compiler: Callable[[bytes, str], CodeType] | None = None) -> NoReturn:
    """`arguments` are the agent, its event, the hook list's name and, after a death, the dead launcher's status.

    If this raises, the entry gives the agent's deny.
    """
    entry, native, name, *status = arguments
    script.compiler = compiler or script.compiler
    hooks = HookList(folder, name)
    if hooks.scope == "project" and native not in hooks.data["entries"].get(entry, {}).get("budgets", ()):
        # The entry belongs to another folder, or to an earlier sync. Its hooks are not here, which is no allow.
        raise SystemExit(f"crosshook: {folder} has no hooks for {entry} {native}")
    journal = Journal(share_stderr=TRIAL in os.environ)
    journal.renew_streams()
    if hooks.scope == "project":  # the shell starts us with -E
        sys.path[1:1] = filter(None, os.environ.get("PYTHONPATH", "").split(os.pathsep))
    journal.deadline(OWN_SECONDS)
    launch = _Launch(hooks, journal, folder, entry)
    if status:
        launch.resume(int(status[0]))
    else:
        launch.begin(hooks.budget(entry, native))
    journal.finish(launch.answer(native))
    os._exit(0)  # a tidy shutdown would take as long as all of the above


class _Launch:
    def __init__(self, hooks: HookList, journal: Journal, folder: str, entry: str) -> None:
        self.hooks = hooks
        self.journal = journal
        self.folder = folder
        self.entry = entry
        self.opening: dict[str, Any] = {}  # `payload` or why it is `unreadable`, and when time `ends`
        self.past: list[dict[str, Any]] = []
        self.wound_up = False

    def begin(self, budget: float) -> None:
        self.journal.note(unreadable="it did not arrive whole in time", ends=0)
        try:
            self.opening = {"payload": payload.read(self.journal.stdin), "ends": time.time() + budget}
            self.journal.note(**self.opening)
        except (payload.PayloadError, RecursionError) as error:
            why = str(error) if isinstance(error, payload.PayloadError) else "it is nested too deeply"
            self.opening = {"unreadable": why, "ends": 0}

    def resume(self, status: int) -> None:
        steps, last_words = read_steps(self.journal.stdin)
        self.opening = [step for step in steps if "ends" in step][-1]
        if "resumed" in self.opening and not steps[-1].keys() & {"running", "winding_up"}:
            raise SystemExit("the launcher died twice without running a hook")
        self.journal.note(**{**self.opening, "resumed": True})
        self.past = [step for step in steps if "ran" in step]
        self.wound_up = "winding_up" in steps[-1]
        if "running" in steps[-1]:
            taken = round((time.time() - steps[-1]["at"]) * 1000, 3)
            self.past.append({"failure": cause_of_death(status, last_words, self.hooks.base), "ms": taken})

    def answer(self, native: str) -> Reply:
        hooks = self.hooks
        call = hooks.call(self.entry, native, self.opening.get("payload", {}))
        unreadable = self.opening.get("unreadable") or call.fault()
        due = hooks.due(self.entry, call, readable=not unreadable)
        obstacle = unreadable and f"could not judge this, as the agent's payload cannot be read ({unreadable})"
        if due and hooks.scope == "bound":
            due, obstacle = self._bound(call, due, obstacle)
        if not due:
            return encode(Decision.allow(), call, STALE if hooks.is_stale() else None)
        return self._judge(call, due, obstacle)

    def _bound(self, call: Call, due: list[Hook], obstacle: str | None) -> tuple[list[Hook], str | None]:
        from crosshook.runtime.launcher import bound

        if not bound.serves(self.hooks, self.entry, call, readable=not obstacle):
            return [], None
        script.set_up_site()  # so that a virtual environment in the repo is known as one
        changed = bound.changed_file(self.hooks.base, self.hooks.data["pins"])
        sys.meta_path.insert(-1, bound.PinnedImports(self.hooks))
        rebind = "review the change, then run: crosshook sync --bind"
        return (
            due,
            f"was not run, as {changed} has changed since this repo was bound; {rebind}" if changed else obstacle,
        )

    def _judge(self, call: Call, due: list[Hook], obstacle: str | None) -> Reply:
        os.environ[NESTED] = "1"
        runner = Runner(self.hooks, self.journal, self.folder, self.opening["ends"], self.past)
        stops = None
        if call.event_name in STOP_EVENTS:
            from crosshook.runtime.launcher.stops import StopCount

            stops = StopCount(self.hooks.base, call)
            call = stops.told(call)
        judges = [hook for hook in due if hook.get("judges", True)]
        if obstacle:
            runs, decision = [Run(hook["name"], None, obstacle) for hook in judges], Decision.allow()
        else:
            runs, decision = judge(call, [hook["name"] for hook in judges], runner.look)
        self.journal.deadline(OWN_SECONDS)
        notices = [STALE] if self.hooks.is_stale() else []
        if any(run.failure for run in runs):
            from crosshook.runtime.launcher.verdict import with_failures

            decision, skipped = with_failures(decision, runs, judges, call, self.hooks.data.get("repair"))
            notices += [skipped] if skipped else []
        decision = degraded(decision, call)
        decision = stops.capped(decision) if stops else decision
        reply = encode(decision, call, "\n".join(notices) or None)
        if not self.wound_up:
            self.journal.note(winding_up=True)
            recorders = [hook for hook in due if hook.get("records")]
            if recorders:
                runner.record(recorders, Trace(call.event(), runs, decision, state.pause_seconds_left() > 0))
            script.wind_up()
        return reply
