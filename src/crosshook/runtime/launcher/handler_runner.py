"""Runs people's handlers: each in a fork or a process of its own."""

from __future__ import annotations

import os
import time

from crosshook.runtime.codec.dialect import load
from crosshook.runtime.codec.events import shared_event
from crosshook.runtime.deadline import Deadline, TimeUp
from crosshook.runtime.decision import Decision
from crosshook.runtime.event import STATE_DIR
from crosshook.runtime.failure import Failure
from crosshook.runtime.launcher import forking
from crosshook.runtime.launcher.job import Job, relocated, search_path
from crosshook.runtime.launcher.run_state import RunState
from crosshook.runtime.launcher.script import Script
from crosshook.runtime.store.memory import Memory

TYPE_CHECKING = False
if TYPE_CHECKING:
    from crosshook.runtime.codec.call import Call
    from crosshook.runtime.engine.compiled import CompiledHook
    from crosshook.runtime.launcher.foreign import ForeignRun

_SMALL_PAYLOAD = 1 << 16
_MOST_AHEAD = 12  # each waiting fork holds five descriptors


class HandlerRunner:
    def __init__(self, state: RunState) -> None:
        self._state, self._hooks = state, state.hooks
        self._memories: dict[tuple[str, str, str | None], Memory] = {}
        self._waiting: dict[tuple[int, Call], forking.ForkedScript] = {}  # for their turn, by their hook's id
        self._forks: list[forking.ForkedScript] = []
        self._ahead: dict[tuple[str, Call], ForeignRun] = {}

    def has_run_ahead(self, hook: CompiledHook, call: Call) -> bool:
        return (hook["name"], call) in self._ahead

    def ask(self, hook: CompiledHook, call: Call, seconds: float) -> Decision:
        if "protocol" in hook:
            done = self._state.foreign[hook["name"]] = self._run_foreign(hook, call)
            self._state.printed += done.printed if self._state.trial else ""
            return done.decision()
        if "arguments" in hook and forking.is_possible():
            if (id(hook), call) not in self._waiting:
                self._fork(hook, call, seconds)
            output = self._waiting.pop((id(hook), call)).run(min(seconds, self._state.ends_at - time.monotonic()))
        else:
            from crosshook.runtime.launcher.process import spawn

            output = spawn(self._job(hook, call, seconds))
        self._state.printed += output.printed(self._state.trial) if self._state.trial or "mode" not in hook else ""
        return output.decision(hook.get("file"))

    def reap(self) -> None:
        for fork in self._forks:
            fork.reap()

    def _fork(self, hook: CompiledHook, call: Call, seconds: float) -> None:
        """With the first script, the next few too. After each fork our own work is slowed by page faults."""
        scripts = {id(hook): Script(self._job(hook, call, seconds))}
        scripts |= {} if self._forks else self._prepared_after(hook, call)
        if self._state.payload_size < _SMALL_PAYLOAD and (len(scripts) > 1 or shared_event(call).kind != "shell"):
            with Deadline(seconds):
                _ = shared_event(call).content  # most scripts read it, and each would work it out again
        for script in scripts.values():
            script.note_modules_to_hide()
        for key, script in scripts.items():
            try:
                self._waiting[key, call] = fork = forking.ForkedScript(script, self._state.payload_size)
            except OSError:
                if key == id(hook):
                    raise
                return  # it is tried again in its turn
            self._forks.append(fork)

    def _prepared_after(self, first: CompiledHook, call: Call) -> dict[int, Script]:
        """It also loads the built-ins that are still to come."""
        scripts = {}
        others = [each for each in self._state.due if each is not first and not each.keys() & {"paths", "obstacle"}]
        for hook in others[:_MOST_AHEAD]:
            try:
                with Deadline(min(hook["timeout"], (self._state.ends_at - time.monotonic()) / 4)):
                    if "builtin" in hook:
                        from crosshook.runtime.engine.builtin import Builtin

                        Builtin(hook["builtin"])
                    elif "arguments" in hook and "protocol" not in hook:
                        scripts[id(hook)] = Script(self._job(hook, call, hook["timeout"]))
            except (Exception, TimeUp):
                break  # it fails again in its turn
        return scripts

    def _run_foreign(self, hook: CompiledHook, call: Call) -> ForeignRun:
        from crosshook.runtime.launcher.foreign import ForeignRun, side_by_side

        def prepared(each: CompiledHook) -> ForeignRun:
            job = self._job(each, call, min(each["timeout"], self._state.ends_at - time.monotonic()))
            return ForeignRun(job, call, job.folder if "within" in each else self._hooks.project_of(call))

        if (hook["name"], call) in self._ahead:
            return self._ahead.pop((hook["name"], call))
        runs = {(hook["name"], call): prepared(hook)}
        if _is_concurrent(hook):
            waiting = [each for each in self._state.due if each is not hook and _is_concurrent(each)]
            self._state.due = []
            for each in waiting:
                try:
                    runs[each["name"], call] = prepared(each)
                except Failure:
                    continue  # it fails again in its turn
        side_by_side(list(runs.values()))
        self._ahead.update(runs)
        return self._ahead.pop((hook["name"], call))

    def _job(self, hook: CompiledHook, call: Call, seconds: float) -> Job:
        event, folder = shared_event(call), self._state.folder_for(call)  # another process cannot change it
        folder = os.path.join(folder, hook["within"]) if "within" in hook else folder
        whose = self._hooks.root_of(call), call.dialect.agent, call.text("root_session") or event.session_id
        if whose not in self._memories:
            self._memories[whose] = Memory(*whose)
        state = self._memories[whose].folder_for(f"{self._hooks.scope.replace('bound', 'project')} {hook['name']}")
        variables = {**self._state.variables_for(call, folder), STATE_DIR: state}
        if self._hooks.is_carried:
            hook = relocated(hook, self._hooks.base)
        if self._hooks.scope == "managed":
            variables["PATH"] = search_path(self._hooks.base)
        if "file" in hook and not os.path.exists(os.path.join(folder, hook["file"])):
            raise Failure("cannot be read (FileNotFoundError)")
        # Only a project's own hook inherits PYTHONPATH, which may lead into the repo that the agent is in.
        inherited = os.environ.get("PYTHONPATH", "") if self._hooks.scope == "project" else ""
        import_path = list(filter(None, inherited.split(os.pathsep)))
        return Job(hook, event, folder, seconds, variables, import_path, self._hooks.folder, self._state.trial)


def _is_concurrent(hook: CompiledHook) -> bool:
    """One with `paths` may not be run at all, and one that observes is given the call as it ends up."""
    is_plain = "protocol" in hook and not hook.keys() & {"paths", "mode", "obstacle"}
    return is_plain and not load(hook["protocol"]).data.get("scripts", {}).get("in_turn")
