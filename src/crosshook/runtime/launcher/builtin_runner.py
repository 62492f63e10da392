"""Runs the built-ins, in the launcher's own process."""

from __future__ import annotations

import os
import time

from crosshook.runtime.codec.events import shared_event
from crosshook.runtime.deadline import Deadline, TimeUp
from crosshook.runtime.decision import Decision
from crosshook.runtime.engine.builtin import Builtin, HookSetup
from crosshook.runtime.failure import consult, from_exception

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from crosshook.runtime.codec.call import Call
    from crosshook.runtime.engine.compiled import CompiledHook
    from crosshook.runtime.engine.trace import Trace
    from crosshook.runtime.launcher.run_state import RunState

_WORKING_IN_A_PACKAGE = ("context", "tdd", "tests_before_push", "tests_before_stop")  # they run its commands


class BuiltinRunner:
    def __init__(self, state: RunState) -> None:
        self._state, self._hooks = state, state.hooks
        self._memos: dict[str, dict[object, Any]] = {}  # by hook

    def ask(self, hook: CompiledHook, call: Call, seconds: float) -> Decision:
        event = shared_event(call)
        with Deadline(seconds):
            builtin = Builtin(hook["builtin"])
            setup = self._setup(hook, builtin, call, seconds)
            return consult(lambda event: builtin.handle(event, setup), event)

    def observe(self, hook: CompiledHook, call: Call, notices: list[str]) -> None:
        try:
            with Deadline(seconds := min(hook["timeout"], (self._state.ends_at - time.monotonic()) / 2)):
                builtin = Builtin(hook["builtin"])
                changes = builtin.observe(shared_event(call), self._setup(hook, builtin, call, seconds))
            call.known["changes"] = shared_event(call).changes = changes
        except (Exception, TimeUp) as error:
            notices.append(f'crosshook: hook "{hook["name"]}" {from_exception(error)}. It was skipped.')

    def record(self, recorders: list[CompiledHook], trace: Trace, call: Call, seconds: float) -> None:
        if trace.is_eventful and self._hooks.hooks and not any(hook["builtin"] == "log" for hook in recorders):
            recorders = [*recorders, *self._implied_log(trace, call)]
        for hook in recorders:
            try:
                own = min(hook["timeout"], self._state.ends_at - time.monotonic()) if hook["builtin"] == "undo" else 0
                with Deadline(max(seconds, own)):
                    builtin = Builtin(hook["builtin"])
                    builtin.record(trace, self._setup(hook, builtin, call, hook["timeout"]))
            except OSError as error:
                place = f" in {os.path.dirname(error.filename)}" if isinstance(error.filename, str) else ""
                trace.notices.append(
                    f'crosshook: hook "{hook["name"]}" cannot keep its state{place}: {error.strerror}.'
                )
            except (Exception, TimeUp) as error:
                trace.notices.append(f'crosshook: hook "{hook["name"]}" {from_exception(error)}.')

    def _implied_log(self, trace: Trace, call: Call) -> list[CompiledHook]:
        """For a grant, for what a hook that only observes has said, and for a call that another scope logs."""
        observed = any(run.observed and run.failure for run in trace.runs) or trace.would or trace.grant
        try:
            lists = [each for each in self._hooks.others(call) if any(_logs(hook, call) for hook in each.hooks)]
            # Its table says how many files are kept, so it must be that of the log which the record joins.
            table = (lists[0] if lists else self._hooks).data["tables"].get("log", {})
        except (LookupError, TypeError, AttributeError):
            lists, table = [], {}
        log = self._hooks.hooks[0].copy()
        log.update({"name": "log", "builtin": "log", "records": True, "table": table})
        return [log] if observed or lists else []

    def _setup(self, hook: CompiledHook, builtin: Builtin, call: Call, seconds: float) -> HookSetup:
        hooks, root = self._hooks, self._hooks.root_of(call)
        if "within" in hook and hook["builtin"] in _WORKING_IN_A_PACKAGE:
            root = os.path.join(root, hook["within"])
        return HookSetup(
            hook["table"] if "table" in hook else hooks.data["tables"].get(builtin.table or "", {}),
            root,
            scope="project" if hooks.scope == "bound" else hooks.scope,
            base=os.path.join(hooks.base, hook["base"]) if "base" in hook else hooks.base,
            protected=hooks.data.get("protected", ()),
            scripts=[os.path.join(hooks.base, h.get("within", ""), h["file"]) for h in hooks.hooks if h.get("file")],
            events=hook["events"],
            seconds=seconds,
            trial=self._state.trial,
            session=call.text("root_session"),
            observing="mode" in hook,
            memo=self._memos.setdefault(hook["name"], {}),
            shared=self._memos.setdefault("", {}),
            wired=lambda others=True: self._wired(call, others),
            provenance=lambda: self._provenance(call),
        )

    def _provenance(self, call: Call) -> dict[str, Any]:
        from crosshook.runtime.engine.provenance import of_a_call

        return of_a_call(self._hooks, call)

    def _wired(self, call: Call, others: bool) -> list[tuple[CompiledHook, dict[str, Any]]]:
        host = self._hooks.data["hosts"].get(call.dialect.agent, call.dialect.agent)
        return [
            (hook, hook.get("table", each.data["tables"].get(hook.get("builtin", ""), {})))
            for each in (self._hooks, *(self._hooks.others(call) if others else ()))
            for hook in each.hooks
            if host in hook["agents"] or self._hooks.entry in hook["agents"]
        ]


def _logs(hook: CompiledHook, call: Call) -> bool:
    return hook.get("builtin") == "log" and call.event_name in hook["events"]
