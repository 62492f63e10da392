"""Our own wiring: whether it matches the config, and whether it answers."""

from __future__ import annotations

import json
import shutil
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor

from crosshook import Event, testing
from crosshook.config import Config, Scope
from crosshook.config.hooks import words_of
from crosshook.doctor.finding import NOTE, PROBLEM, Finding
from crosshook.guard.checking import heads_of
from crosshook.guard.settings import is_wired
from crosshook.runtime import state
from crosshook.runtime.event import PRE_TOOL, PROMPT_SUBMIT
from crosshook.wiring import Outcome, trial
from crosshook.wiring.agents import Agent
from crosshook.wiring.binding import binding_of, plan_binding
from crosshook.wiring.installing import HIDES_THE_ROOTS, wired_below
from crosshook.wiring.slots import Slot

_SHOWN_FILES = 5


def _sync_line(scope: Scope) -> str:
    return f"Run: crosshook sync{' --user' * scope.user}"


def drift(outcome: Outcome) -> Iterator[Finding]:
    scope = outcome.config.scope
    names = [scope.shown(change.path) for change in outcome.changes]
    if names:
        more = f" and {len(names) - _SHOWN_FILES} more" if len(names) > _SHOWN_FILES else ""
        what = f"drift: {', '.join(names[:_SHOWN_FILES])}{more} out of step with crosshook.toml"
        yield Finding(PROBLEM, what, _sync_line(scope))
    for folder in wired_below(scope):
        yield Finding(PROBLEM, f"{folder} {HIDES_THE_ROOTS}", f"Run: crosshook uninstall all --repo {folder}")
    for finding in outcome.findings:
        yield Finding(NOTE, finding, "Change that in crosshook.toml, or accept the gap")


def handlers(config: Config) -> Iterator[Finding]:
    root = config.scope.root
    for hook in config.hooks:
        program = words_of(hook.command)[0]
        fix = f"Restore it, or run: crosshook uninstall all --name {hook.name}"
        if hook.script and not (root / hook.script).is_file():
            yield Finding(PROBLEM, f'hook "{hook.name}": {hook.script} is missing', fix)
        elif hook.script and hook.python_arguments is not None:
            try:
                compile((root / hook.script).read_bytes(), hook.script, "exec", dont_inherit=True)
            except (SyntaxError, ValueError) as error:
                yield Finding(PROBLEM, f'hook "{hook.name}": {type(error).__name__}: {error}', f"Mend {hook.script}")
        elif hook.script and "=" not in program and not shutil.which(root / program if "/" in program else program):
            yield Finding(PROBLEM, f'hook "{hook.name}": {program} is missing or not executable', fix)


def bindings(outcome: Outcome, agents: Sequence[Agent]) -> Iterator[Finding]:
    scope = outcome.config.scope
    binding = binding_of(scope)
    changed = binding and binding.changed_file()
    if binding and changed:
        what = f"{changed} has changed since this repo was bound, so the bound entries block calls"
        yield Finding(PROBLEM, what, "Review the change, then run: crosshook sync --bind", binding.agents)
    elif binding and plan_binding(outcome.wiring, binding.agents).changes:
        yield Finding(
            PROBLEM, "the bound entries in your home have drifted", "Run: crosshook sync --bind", binding.agents
        )
    for each in () if scope.user else agents:
        if not (binding and each.id in binding.agents):
            if each.home_only:
                level = PROBLEM if each.is_installed() else NOTE
                yield Finding(
                    level, "not bound on this machine, so no hook runs", "Run: crosshook sync --bind", [each.id]
                )
            elif each.root_only:
                yield Finding(
                    NOTE,
                    "repo root only: started in a subfolder, it skips these hooks",
                    "Run: crosshook sync --bind",
                    [each.id],
                )


def guard_heads(config: Config) -> Iterator[Finding]:
    if is_wired(config):
        for check in heads_of(config, config.scope.project_in_use()):
            if check.problem:
                yield Finding(
                    PROBLEM, f"the guard's {check.part} head: {check.problem}", "Then: crosshook guard health"
                )


def probes(outcome: Outcome, agents: Sequence[Agent]) -> Iterator[Finding]:
    """Runs each installed command. Finding the files proves nothing: python3 may be a stub."""
    scope = outcome.config.scope
    work = [(each, slot) for each in agents for slot in outcome.wiring.slots.get(each.host.id, ())]
    with ThreadPoolExecutor(4) as pool:
        yield from filter(None, pool.map(lambda pair: _probe(pair[0], pair[1], scope), work))


def _probe(each: Agent, slot: Slot, scope: Scope) -> Finding | None:
    entry = trial.installed(each, slot.native, scope)
    if entry is None or not each.dialect.natives(slot.event):
        return None  # reported as drift, or as not bound
    cwd = str(scope.project_in_use().root)
    if slot.shut and "deny" in each.dialect.spec(slot.native) and not state.pause_seconds_left():
        # No handler can judge a payload that is cut short, so a working gate must deny it, and say why.
        done = trial.run_entry(each, entry.command, json.dumps({"cwd": cwd})[:-1].encode(), scope)
        said = testing.read_reply(each.id, slot.native, done.stdout.decode(), done.stderr.decode(), done.returncode)
        if not (said.outcome == "deny" and 'hook "' in (said.reason or "")):
            what = (
                "every call is blocked: the launcher does not start"
                if said.outcome == "deny"
                else "the installed command does not block"
            )
            fix = f"Check that python3 is on PATH and is 3.9 or later. {_sync_line(scope)}"
            return Finding(PROBLEM, what, fix, [each.id], done.stderr.decode("utf-8", "replace").strip() or None)
    for event in _harmless(slot, cwd):
        (answer,) = trial.try_event(event, [each.id], scope)
        if answer.broken:
            what = (answer.reason or answer.stderr).partition("\n")[0].removeprefix("crosshook: ")
            trace = answer.stderr.partition("\ncrosshook: ")[0] if "Traceback" in answer.stderr else None
            return Finding(PROBLEM, what, "Mend the hook, then run: crosshook doctor", [each.id], trace)
    return None


def _harmless(slot: Slot, cwd: str) -> list[Event]:
    """Only gates are given a call to judge: a hook at any other event exists to act."""
    if slot.event == PROMPT_SUBMIT:
        return [testing.prompt("hello", cwd=cwd)]
    if slot.event != PRE_TOOL or slot.native != slot.agent.dialect.natives(PRE_TOOL)[0]:
        return []
    return [testing.shell("echo hello", cwd=cwd), testing.write("hello.txt", "hello\n", cwd=cwd)]
