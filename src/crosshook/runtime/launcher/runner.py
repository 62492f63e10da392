"""Runs each sort of hook on a call, under its deadline."""

from __future__ import annotations

import os
import time

from crosshook.runtime.codec.dialect import load
from crosshook.runtime.codec.events import shared_event
from crosshook.runtime.deadline import Deadline, TimeUp
from crosshook.runtime.decision import Decision
from crosshook.runtime.engine.builtin import Builtin, HookSetup
from crosshook.runtime.engine.trace import HookRun
from crosshook.runtime.event import STATE_DIR
from crosshook.runtime.failure import Failure, consult, from_exception, traceback_of
from crosshook.runtime.launcher import forking
from crosshook.runtime.launcher.job import Job
from crosshook.runtime.launcher.script import Script
from crosshook.runtime.store.memory import Memory

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from crosshook.runtime.codec.call import Call
    from crosshook.runtime.engine.compiled import CompiledHook
    from crosshook.runtime.engine.hooklist import HookList
    from crosshook.runtime.engine.trace import Trace
    from crosshook.runtime.launcher.foreign import ForeignRun

_SMALL_PAYLOAD = 1 << 16
_MOST_AHEAD = 12  # each waiting fork holds five descriptors
_WORKING_IN_A_PACKAGE = ("context", "tdd", "tests_before_push", "tests_before_stop")  # they run its commands


class Runner:
    """`run` is what `decide` takes as its way to run a hook. `ends_at` is by `time.monotonic`.

    In a `trial`, built-ins store and send nothing, and `printed` holds a broken hook's traceback too.
    """

    def __init__(
        self, hooks: HookList, ends_at: float = float("inf"), *, trial: bool = False, payload_size: int = 0
    ) -> None:
        self.hooks = hooks
        self.ends_at = ends_at
        self.trial = trial
        self.printed = ""
        self._memos: dict[str, dict[object, Any]] = {}  # by hook
        self._memories: dict[tuple[str, str, str | None], Memory] = {}
        self._payload_size = payload_size
        self._waiting: dict[tuple[int, Call], forking.ForkedScript] = {}  # for their turn, by their hook's id
        self._forks: list[forking.ForkedScript] = []
        self.due: list[CompiledHook] = []  # of these, the scripts that their agent runs side by side are so run
        self.foreign: dict[str, ForeignRun] = {}  # each such script's last run
        self._ahead: dict[tuple[str, Call], ForeignRun] = {}

    def run(self, hook: CompiledHook, call: Call) -> HookRun:
        started = time.monotonic()
        seconds = min(hook["timeout"], self.ends_at - started)
        if seconds <= 0 and (hook["name"], call) not in self._ahead:
            return HookRun(hook["name"], None, "had no time left to run")
        try:
            decision, failure = self._ask(hook, call, seconds), None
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
            try:
                with Deadline(seconds := min(hook["timeout"], (self.ends_at - time.monotonic()) / 2)):
                    builtin = Builtin(hook["builtin"])
                    changes = builtin.observe(shared_event(call), self._setup(hook, builtin, call, seconds))
                call.known["changes"] = shared_event(call).changes = changes
            except (Exception, TimeUp) as error:
                notices.append(f'crosshook: hook "{hook["name"]}" {from_exception(error)}. It was skipped.')

    def record(self, hooks: list[CompiledHook], trace: Trace, call: Call, seconds: float) -> None:
        """Tells the built-ins that keep records. They are observers, so their faults are notices and stop nothing."""
        recorders = [hook for hook in hooks if hook.get("records")]
        if trace.is_eventful and self.hooks.hooks and not any(hook["builtin"] == "log" for hook in recorders):
            recorders += self._implied_log(trace, call)
        for hook in recorders:
            try:
                own = min(hook["timeout"], self.ends_at - time.monotonic()) if hook["builtin"] == "undo" else 0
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
            lists = [each for each in self.hooks.others(call) if any(_logs(hook, call) for hook in each.hooks)]
            # Its table says how many files are kept, so it must be that of the log which the record joins.
            table = (lists[0] if lists else self.hooks).data["tables"].get("log", {})
        except (LookupError, TypeError, AttributeError):
            lists, table = [], {}
        log = self.hooks.hooks[0].copy()
        log.update({"name": "log", "builtin": "log", "records": True, "table": table})
        return [log] if observed or lists else []

    def reap(self) -> None:
        for fork in self._forks:
            fork.reap()

    def folder_for(self, call: Call) -> str:
        """Where the hooks run."""
        return self.hooks.project_of(call) if self.hooks.is_carried else self.hooks.base

    def variables_for(self, call: Call, folder: str) -> dict[str, str]:
        return {"PWD": folder, "CROSSHOOK_AGENT": call.dialect.agent}

    def _ask(self, hook: CompiledHook, call: Call, seconds: float) -> Decision:
        if "builtin" in hook:
            event = shared_event(call)
            with Deadline(seconds):
                builtin = Builtin(hook["builtin"])
                setup = self._setup(hook, builtin, call, seconds)
                return consult(lambda event: builtin.handle(event, setup), event)
        if "protocol" in hook:
            done = self.foreign[hook["name"]] = self._run_foreign(hook, call)
            self.printed += done.printed if self.trial else ""
            return done.decision()
        if "arguments" in hook and forking.is_possible():
            if (id(hook), call) not in self._waiting:
                self._fork(hook, call, seconds)
            output = self._waiting.pop((id(hook), call)).run(min(seconds, self.ends_at - time.monotonic()))
        else:
            from crosshook.runtime.launcher.process import spawn

            output = spawn(self._job(hook, call, seconds))
        self.printed += output.printed(self.trial) if self.trial or "mode" not in hook else ""
        return output.decision(hook.get("file"))

    def _fork(self, hook: CompiledHook, call: Call, seconds: float) -> None:
        """With the first script, the next few too. After each fork our own work is slowed by page faults."""
        scripts = {id(hook): Script(self._job(hook, call, seconds))}
        scripts |= {} if self._forks else self._prepared_after(hook, call)
        if self._payload_size < _SMALL_PAYLOAD and (len(scripts) > 1 or shared_event(call).kind != "shell"):
            with Deadline(seconds):
                _ = shared_event(call).content  # most scripts read it, and each would work it out again
        for script in scripts.values():
            script.note_modules_to_hide()
        for key, script in scripts.items():
            try:
                self._waiting[key, call] = fork = forking.ForkedScript(script, self._payload_size)
            except OSError:
                if key == id(hook):
                    raise
                return  # it is tried again in its turn
            self._forks.append(fork)

    def _prepared_after(self, first: CompiledHook, call: Call) -> dict[int, Script]:
        """It also loads the built-ins that are still to come."""
        scripts = {}
        others = [each for each in self.due if each is not first and not each.keys() & {"paths", "obstacle"}]
        for hook in others[:_MOST_AHEAD]:
            try:
                with Deadline(min(hook["timeout"], (self.ends_at - time.monotonic()) / 4)):
                    if "builtin" in hook:
                        Builtin(hook["builtin"])
                    elif "arguments" in hook and "protocol" not in hook:
                        scripts[id(hook)] = Script(self._job(hook, call, hook["timeout"]))
            except (Exception, TimeUp):
                break  # it fails again in its turn
        return scripts

    def _run_foreign(self, hook: CompiledHook, call: Call) -> ForeignRun:
        from crosshook.runtime.launcher.foreign import ForeignRun, side_by_side

        def prepared(each: CompiledHook) -> ForeignRun:
            job = self._job(each, call, min(each["timeout"], self.ends_at - time.monotonic()))
            return ForeignRun(job, call, job.folder if "within" in each else self.hooks.project_of(call))

        if (hook["name"], call) in self._ahead:
            return self._ahead.pop((hook["name"], call))
        runs = {(hook["name"], call): prepared(hook)}
        if _is_concurrent(hook):
            waiting, self.due = [each for each in self.due if each is not hook and _is_concurrent(each)], []
            for each in waiting:
                try:
                    runs[each["name"], call] = prepared(each)
                except Failure:
                    continue  # it fails again in its turn
        side_by_side(list(runs.values()))
        self._ahead.update(runs)
        return self._ahead.pop((hook["name"], call))

    def _job(self, hook: CompiledHook, call: Call, seconds: float) -> Job:
        event, folder = shared_event(call), self.folder_for(call)  # another process cannot change it
        folder = os.path.join(folder, hook["within"]) if "within" in hook else folder
        whose = self.hooks.root_of(call), call.dialect.agent, call.text("root_session") or event.session_id
        if whose not in self._memories:
            self._memories[whose] = Memory(*whose)
        state = self._memories[whose].folder_for(f"{self.hooks.scope.replace('bound', 'project')} {hook['name']}")
        variables = {**self.variables_for(call, folder), STATE_DIR: state}
        if self.hooks.is_carried:
            from crosshook.runtime.launcher.job import relocated

            hook = relocated(hook, self.hooks.base)
        if self.hooks.scope == "managed":
            from crosshook.runtime.launcher.job import search_path

            variables["PATH"] = search_path(self.hooks.base)
        if "file" in hook and not os.path.exists(os.path.join(folder, hook["file"])):
            raise Failure("cannot be read (FileNotFoundError)")
        # Only a project's own hook inherits PYTHONPATH, which may lead into the repo that the agent is in.
        inherited = os.environ.get("PYTHONPATH", "") if self.hooks.scope == "project" else ""
        import_path = list(filter(None, inherited.split(os.pathsep)))
        return Job(hook, event, folder, seconds, variables, import_path, self.hooks.folder, self.trial)

    def _setup(self, hook: CompiledHook, builtin: Builtin, call: Call, seconds: float) -> HookSetup:
        hooks, root = self.hooks, self.hooks.root_of(call)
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
            trial=self.trial,
            session=call.text("root_session"),
            observing="mode" in hook,
            memo=self._memos.setdefault(hook["name"], {}),
            shared=self._memos.setdefault("", {}),
            wired=lambda others=True: self._wired(call, others),
            provenance=lambda: self._provenance(call),
        )

    def _provenance(self, call: Call) -> dict[str, Any]:
        from crosshook.runtime.engine.provenance import of_a_call

        return of_a_call(self.hooks, call)

    def _wired(self, call: Call, others: bool) -> list[tuple[CompiledHook, dict[str, Any]]]:
        host = self.hooks.data["hosts"].get(call.dialect.agent, call.dialect.agent)
        return [
            (hook, hook.get("table", each.data["tables"].get(hook.get("builtin", ""), {})))
            for each in (self.hooks, *(self.hooks.others(call) if others else ()))
            for hook in each.hooks
            if host in hook["agents"] or self.hooks.entry in hook["agents"]
        ]


def _is_concurrent(hook: CompiledHook) -> bool:
    """One with `paths` may not be run at all, and one that observes is given the call as it ends up."""
    is_plain = "protocol" in hook and not hook.keys() & {"paths", "mode", "obstacle"}
    return is_plain and not load(hook["protocol"]).data.get("scripts", {}).get("in_turn")


def _logs(hook: CompiledHook, call: Call) -> bool:
    return hook.get("builtin") == "log" and call.event_name in hook["events"]
