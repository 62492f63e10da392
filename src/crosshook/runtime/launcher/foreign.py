"""Runs a hook that has a `protocol`: it gets that agent's payload, variables and folder, whoever called."""

from __future__ import annotations

import os
import threading
import time

from crosshook.runtime import fastjson
from crosshook.runtime.codec import dialect
from crosshook.runtime.codec.call import Call
from crosshook.runtime.codec.dialect import Dialect
from crosshook.runtime.codec.events import event_of
from crosshook.runtime.codec.script_answers import ScriptAnswer, script_answer, unread
from crosshook.runtime.codec.translating import Translation, translations
from crosshook.runtime.decision import ALLOW, DENY, ESCALATE, VOUCH, Decision, combine, is_approved_rewrite, unapproved
from crosshook.runtime.engine.degrading import replaces_output
from crosshook.runtime.event import PRE_TOOL
from crosshook.runtime.failure import Failure
from crosshook.runtime.launcher.job import Job
from crosshook.runtime.launcher.process import environment_of, run_shell
from crosshook.runtime.quoting import with_forward_slashes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

_MAX_FILE_BYTES = 1 << 22
_ONLY_DESCRIBES = ("description",)


class ForeignRun:
    """One hook on one call. `root` is the project.

    After `decision`, `messages` are for the person, and `answers` are its own JSON, where the caller is its own agent.
    """

    def __init__(self, job: Job, call: Call, root: str) -> None:
        self._job, self._call, self._root = job, call, root
        self._spoken = dialect.load(job.hook["protocol"])
        self._told = translations(call, self._spoken, job.hook["natives"], job.hook.get("matcher"))
        self._said: list[tuple[Translation, ScriptAnswer]] = []
        self._failure: Exception | None = None
        self.printed, self.milliseconds = "", 0.0
        self.messages: list[str] = []
        self.answers: list[tuple[dict[str, Any], dict[str, Any]]] = []  # each whole, and what of it we do not read

    def run(self) -> None:
        job, started = self._job, time.monotonic()
        try:
            for told in self._told:
                status, stdout, stderr = run_shell(
                    _argv(job.hook["command"]),
                    started + job.seconds - time.monotonic(),
                    stdin=fastjson.dumps(_with_content(told.call)) + "\n",
                    cwd=_folder(job, self._spoken, told.call),
                    environment=_environment(job, self._call.dialect, self._spoken, self._root),
                )
                if status is None:
                    raise Failure("passed its timeout")
                self.printed += stderr
                self._said.append((told, script_answer(told.call, status, stdout, stderr)))
                if self._said[-1][1].decision.outcome == DENY:
                    break
        except Exception as error:  # for `decision` to raise, as this may be another thread
            self._failure = error
        self.milliseconds = (time.monotonic() - started) * 1000

    def decision(self) -> Decision:
        if self._failure:
            raise self._failure
        decisions = []
        for told, answer in self._said:
            is_own = told.call.dialect is self._call.dialect and told.call.spec == self._call.spec and told.whole
            self.messages += [answer.message] if answer.message else []
            self.answers += [(answer.body, unread(told.call, answer.body))] if is_own else []
            said = _for_its_own_agent(answer.decision, self._call) if is_own else _for_another(answer, self._call)
            decisions.append(_portable(said, told, self._call, self._job))
        return combine(decisions)


def side_by_side(runs: Sequence[ForeignRun]) -> None:
    threads = [threading.Thread(target=each.run, daemon=True) for each in runs[1:]]
    for thread in threads:
        thread.start()
    runs[0].run()
    for thread in threads:
        thread.join()


def _for_its_own_agent(said: Decision, call: Call) -> Decision:
    """What we cannot say there is handed on in the script's own words."""
    if said.updated_input is not None and call.event_name != PRE_TOOL:
        return Decision(VOUCH if is_approved_rewrite(said) else ALLOW, context=said.context)
    if said.outcome != DENY and said.output is not None and not replaces_output(call):
        return Decision(ALLOW, context=said.context)
    return said


def _for_another(answer: ScriptAnswer, call: Call) -> Decision:
    said, prompt = answer.decision, (call.text("prompt") or "").strip()
    if said.updated_input is not None and call.event_name != PRE_TOOL:  # what it approved is not what would run
        return Decision(ALLOW, context=said.context)
    if not isinstance(answer.prompt, str) or not prompt:
        return said
    if prompt in answer.prompt:
        return Decision.allow(context=answer.prompt.replace(prompt, "", 1).strip() or None)
    return Decision.deny(f"A hook changes this prompt, which cannot be done here. Send it as: {answer.prompt}")


def _portable(said: Decision, told: Translation, call: Call, job: Job) -> Decision:
    """An approval of one file is none of the whole call, and by default it stays with the script's own agent."""
    approved_in = job.hook.get("approve_in", [job.hook["protocol"]])
    if not (told.whole and {call.dialect.agent, "all"}.intersection(approved_in)):
        said = Decision(ALLOW, context=said.context) if said.outcome == VOUCH else unapproved(said)
    before = told.call.arguments()
    if not isinstance(said.updated_input, dict) or not isinstance(before, dict):
        return said
    if told.call.dialect is call.dialect and told.call.tool == call.tool:
        return said
    changed = {k: v for k, v in said.updated_input.items() if v != before.get(k) and k not in _ONLY_DESCRIBES}
    spec = told.call.tool_spec()
    roles = {spec.get("command"): "command", spec.get("path"): "path", spec.get("new", spec.get("content")): "content"}
    if not changed:
        return said.replace(updated_input=None) if said.outcome == ESCALATE else Decision(ALLOW, context=said.context)
    if told.whole and all(key in roles and isinstance(value, str) for key, value in changed.items()):
        portable = {roles[key]: value for key, value in changed.items()}
        return Decision(said.outcome, said.reason, None, said.evidence, said.context, **portable)
    lost = f'Hook "{job.hook["name"]}" would change {", ".join(changed)}, which cannot be done to this call.'
    return Decision.escalate(f"{said.reason or ''} {lost}".strip(), context=said.context)


def _with_content(told: Call) -> dict[str, object]:
    """An agent may show a script the text of a file that is about to be read."""
    key = told.dialect.data.get("scripts", {}).get("shows_file", {}).get(told.native or "")
    if key is None or key in told.payload:
        return told.payload
    path = event_of(told).path or ""
    try:
        with open(path if os.path.isfile(path) else os.devnull, "rb") as file:
            return {**told.payload, key: file.read(_MAX_FILE_BYTES).decode("utf-8", "replace")}
    except OSError:
        return {**told.payload, key: ""}


def _argv(command: str) -> str | list[str]:
    """Most agents hand a hook to bash, so scripts' commands may rely on it."""
    import shutil

    bash = os.name != "nt" and shutil.which("bash")
    return [bash, "-c", with_forward_slashes(command)] if bash else command


def _folder(job: Job, spoken: Dialect, told: Call) -> str:
    """A command that names its script by a relative path works only from the root."""
    script, cwd = job.hook.get("file"), told.text("cwd")
    relative = (
        script and not os.path.isabs(script) and f"/{script}" not in job.hook["command"].replace(f"./{script}", "")
    )
    at_root = relative or spoken.data.get("scripts", {}).get("runs_at_root")
    return job.folder if at_root or not (cwd and os.path.isdir(cwd)) else cwd


def _environment(job: Job, caller: Dialect, spoken: Dialect, root: str) -> dict[str, str]:
    """A script that serves several agents tells them apart by their variables, so the true caller's are taken out."""
    callers = [*_variables(caller), *(mark["env"] for mark in caller.data.get("marks", ()) if "env" in mark)]
    environment = {
        name: value for name, value in environment_of(job).items() if caller is spoken or name not in callers
    }
    del environment["PWD"]
    return {**environment, **dict.fromkeys(_variables(spoken), root), "CROSSHOOK_AGENT": spoken.agent}


def _variables(spoken: Dialect) -> list[str]:
    """Those in which an agent names the project."""
    own = spoken.data.get("project_variable")
    return [*([own] if own else []), *spoken.data.get("scripts", {}).get("variables", ())]
