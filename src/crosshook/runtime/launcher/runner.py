"""Gives each hook its look at a call, under its deadline and in the journal."""

from __future__ import annotations

import os
import sys
import time

from crosshook.runtime import state
from crosshook.runtime.decision import Decision
from crosshook.runtime.dispatch import Run
from crosshook.runtime.failure import Failure, consult, from_exception, traceback_of
from crosshook.runtime.launcher import script

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from crosshook.runtime.call import Call
    from crosshook.runtime.dispatch import Trace
    from crosshook.runtime.event import Event
    from crosshook.runtime.launcher.hooklist import Hook, HookList
    from crosshook.runtime.launcher.journal import Journal
    from crosshook.runtime.setting import Setting

TRIAL = "CROSSHOOK_TRIAL"  # set by `try` and `doctor`: show tracebacks, and store nothing
_KILL_SECONDS = 1  # for stopping a spawned handler before the watchdog stops us


class Runner:
    """`past` holds the results that an earlier launcher journalled; they are replayed, so no hook runs twice."""

    def __init__(
        self, hooks: HookList, journal: Journal, runtime: str, ends_at: float, past: list[dict[str, Any]]
    ) -> None:
        self.hooks = hooks
        self.journal = journal
        self.runtime = runtime
        self.ends_at = ends_at
        self.past = past
        self.trial = TRIAL in os.environ
        self._by_name = {hook["name"]: hook for hook in hooks.hooks}

    def look(self, name: str, call: Call) -> Run:
        if self.past:
            step = self.past.pop(0)
            run = Run(name, step.get("said") and Decision.from_dict(step["said"]), step.get("failure"), step["ms"])
        else:
            run = self._fresh_look(self._by_name[name], call)
        said = run.decision and run.decision.to_dict()
        self.journal.note(ran=name, said=said, failure=run.failure, ms=run.milliseconds)
        return run

    def _fresh_look(self, hook: Hook, call: Call) -> Run:
        started = time.time()
        seconds = min(hook["timeout"], self.ends_at - started)
        if seconds <= 0:
            return Run(hook["name"], None, "had no time left to run")
        self.journal.note(running=hook["name"], at=started)
        self.journal.deadline(seconds)
        try:
            script.forget_the_last()
            decision, failure = self._ask(hook, call.event(), seconds), None
        except Exception as error:
            fault = error if isinstance(error, Failure) else from_exception(error)
            decision, failure = None, str(fault)
            if self.trial:
                os.write(self.journal.stderr, traceback_of(fault).encode("utf-8", "replace"))
        self.journal.renew_streams()
        return Run(hook["name"], decision, failure, round((time.time() - started) * 1000, 3))

    def _ask(self, hook: Hook, event: Event, seconds: float) -> Decision:
        if self.hooks.scope == "plugin":
            from crosshook.runtime.launcher.plugin import enter

            hook = enter(hook, self.hooks.base, event)
        else:
            os.chdir(self.hooks.base)
        if "builtin" in hook:
            module = _builtin(hook)
            return consult(lambda event: module.handle(event, self._setting(hook, module, event, seconds)), event)
        code = script.compiled(os.path.join(self.hooks.base, hook["file"])) if "arguments" in hook else None
        if code:
            return script.run_script(code, hook["arguments"], event)
        from crosshook.runtime.launcher.spawn import run_command

        self.journal.deadline(seconds + _KILL_SECONDS)
        return run_command(
            hook, event, seconds, self.runtime, own_project=self.hooks.scope == "project", debug=self.trial
        )

    def record(self, hooks: list[Hook], trace: Trace) -> None:
        """Tells the built-ins that keep records. They are observers, so their faults stop nothing."""
        for hook in hooks:
            try:
                script.forget_the_last()
                module = _builtin(hook)
                module.record(trace, self._setting(hook, module, trace.event, hook["timeout"]))
            except Exception as error:
                print(f'crosshook: hook "{hook["name"]}" {from_exception(error)}', file=sys.stderr)

    def _setting(self, hook: Hook, module: Any, event: Event, seconds: float) -> Setting:
        from crosshook.runtime.setting import Setting

        hooks = self.hooks
        own_project = hooks.scope in ("project", "bound")
        if hooks.scope == "plugin":
            from crosshook.runtime.launcher.plugin import project_of

            root = project_of(event)
        else:
            root = hooks.base if own_project else state.enclosing_repo(event.cwd or hooks.base)
        return Setting(
            hook.get("table") or hooks.data["tables"].get(getattr(module, "TABLE", None), {}),
            root,
            scope="project" if own_project else hooks.scope,
            base=hooks.base,
            protected=hooks.data.get("protected", ()),
            scripts=[os.path.join(hooks.base, each["file"]) for each in hooks.hooks if each.get("file")],
            events=hook["events"],
            seconds=seconds,
            trial=self.trial,
        )


def _builtin(hook: Hook) -> Any:
    name = f"crosshook.runtime.builtins.{hook['builtin']}"
    __import__(name)
    return sys.modules[name]
