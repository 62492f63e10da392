"""Runs each sort of hook on a call, under its deadline."""

from __future__ import annotations

import time

from crosshook.runtime.deadline import TimeUp
from crosshook.runtime.engine.trace import HookRun
from crosshook.runtime.failure import Failure, from_exception, traceback_of
from crosshook.runtime.launcher.run_state import RunState

TYPE_CHECKING = False
if TYPE_CHECKING:
    from crosshook.runtime.codec.call import Call
    from crosshook.runtime.engine.compiled import CompiledHook
    from crosshook.runtime.engine.trace import Trace
    from crosshook.runtime.launcher.builtin_runner import BuiltinRunner
    from crosshook.runtime.launcher.handler_runner import HandlerRunner


class Runner(RunState):
    """`run` is what `decide` takes as its way to run a hook."""

    _builtins: BuiltinRunner | None = None
    _handlers: HandlerRunner | None = None

    def _for_builtins(self) -> BuiltinRunner:
        from crosshook.runtime.launcher.builtin_runner import BuiltinRunner

        self._builtins = self._builtins or BuiltinRunner(self)
        return self._builtins

    def _for_handlers(self) -> HandlerRunner:
        from crosshook.runtime.launcher.handler_runner import HandlerRunner

        self._handlers = self._handlers or HandlerRunner(self)
        return self._handlers

    def run(self, hook: CompiledHook, call: Call) -> HookRun:
        started = time.monotonic()
        seconds = min(hook["timeout"], self.ends_at - started)
        if seconds <= 0 and not (self._handlers and self._handlers.has_run_ahead(hook, call)):
            return HookRun(hook["name"], None, "had no time left to run")
        try:
            runner = self._for_builtins() if "builtin" in hook else self._for_handlers()
            decision, failure = runner.ask(hook, call, seconds), None
        except (Exception, TimeUp) as error:
            fault = error if isinstance(error, Failure) else from_exception(error)
            late = isinstance(fault.__cause__, TimeUp)
            decision, failure = None, "passed its timeout" if late else str(fault)
            self.printed += traceback_of(fault) if self.trial else ""
        own = self.foreign.get(hook["name"])
        milliseconds = own.milliseconds if own else (time.monotonic() - started) * 1000
        return HookRun(hook["name"], decision, failure, round(milliseconds, 3))

    def observe(self, hooks: list[CompiledHook], call: Call, notices: list[str]) -> None:
        """Tells the call what really changed, where a hook keeps track of that."""
        for hook in (hook for hook in hooks if hook.get("builtin") == "undo"):
            self._for_builtins().observe(hook, call, notices)

    def record(self, hooks: list[CompiledHook], trace: Trace, call: Call, seconds: float) -> None:
        """Tells the built-ins that keep records. They are observers, so their faults are notices and stop nothing."""
        recorders = [hook for hook in hooks if hook.get("records")]
        if recorders or trace.is_eventful:
            self._for_builtins().record(recorders, trace, call, seconds)

    def reap(self) -> None:
        if self._handlers:
            self._handlers.reap()
