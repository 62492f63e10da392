"""Runs a hook that has a `protocol`: it gets that agent's payload, variables and folder, whoever called."""

from __future__ import annotations

import os
import time

from crosshook.runtime import fastjson
from crosshook.runtime.codec import dialect
from crosshook.runtime.codec.call import Call
from crosshook.runtime.codec.dialect import Dialect
from crosshook.runtime.codec.events import event_of
from crosshook.runtime.codec.reply_reading import script_decision
from crosshook.runtime.codec.translating import Translation, translations
from crosshook.runtime.decision import ALLOW, DENY, ESCALATE, VOUCH, Decision, combine
from crosshook.runtime.failure import Failure
from crosshook.runtime.launcher.job import Job
from crosshook.runtime.launcher.process import environment_of, run_shell

_MAX_FILE_BYTES = 1 << 22
_ONLY_DESCRIBES = ("description",)


def run_foreign(job: Job, call: Call, root: str) -> tuple[Decision, str]:
    """The decision, and what the script wrote to stderr. `root` is the project."""
    hook, spoken = job.hook, dialect.load(job.hook["protocol"])
    ends_at, decisions, printed = time.monotonic() + job.seconds, [], ""
    for told in translations(call, spoken, hook["natives"], hook.get("matcher")):
        status, stdout, stderr = run_shell(
            _argv(hook["command"]),
            ends_at - time.monotonic(),
            stdin=fastjson.dumps(_with_content(told.call)) + "\n",
            cwd=_folder(job, spoken, told.call),
            environment=_environment(job, call.dialect, spoken, root),
        )
        if status is None:
            raise Failure("passed its timeout")
        printed += stderr
        decisions.append(_portable(script_decision(told.call, status, stdout, stderr), told, call, job))
        if decisions[-1].outcome == DENY:
            break
    return combine(decisions), printed


def _portable(said: Decision, told: Translation, call: Call, job: Job) -> Decision:
    """An approval of one file is none of the whole call, and by default it stays with the script's own agent."""
    if said.outcome == VOUCH:
        approved_in = job.hook.get("approve_in", [job.hook["protocol"]])
        kept = told.whole and {call.dialect.agent, "all"}.intersection(approved_in)
        return said if kept else Decision(ALLOW, context=said.context)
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
        return Decision(said.outcome, said.reason, context=said.context, **{roles[k]: v for k, v in changed.items()})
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

    bash = shutil.which("bash")
    return [bash, "-c", command] if bash else command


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
