"""Our own wiring: whether it matches the config, and whether it answers."""

import json
import os
import re
import shutil
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from crosshook import Event
from crosshook.adapters.registry import Agent
from crosshook.config import Config, Hook, Scope, resolve
from crosshook.config.hooks import from_the_root, words_of
from crosshook.evidence import trying
from crosshook.outputs.sync import SyncResult
from crosshook.outputs.sync.nesting import HIDES_THE_ROOTS, wired_below
from crosshook.outputs.wiring.binding import plan_binding
from crosshook.outputs.wiring.bound_list import folder, own_binding
from crosshook.outputs.wiring.slots import Slot
from crosshook.reports.doctor.diagnosis import NOTE, PROBLEM, Diagnosis, sentence
from crosshook.reports.guard_health import heads_of
from crosshook.reports.in_force.bound import how_to_bind
from crosshook.runtime import testing
from crosshook.runtime.codec.call import Call
from crosshook.runtime.engine.hooklist import EVERY_REPO
from crosshook.runtime.event import PRE_TOOL, PROMPT_SUBMIT
from crosshook.runtime.failure import NeedsBash
from crosshook.runtime.launcher.windows.programs import shebang, startable
from crosshook.runtime.quoting import as_typed
from crosshook.runtime.store.folders import pause_seconds_left

_SHOWN_FILES = 5


def _sync_line(scope: Scope) -> str:
    return f"Run: crosshook sync{' --user' * scope.user}"


def drift(synced: SyncResult) -> Iterator[Diagnosis]:
    scope = synced.config.scope
    names = [scope.shown(change.path) for change in synced.changes]
    if names:
        more = f" and {len(names) - _SHOWN_FILES} more" if len(names) > _SHOWN_FILES else ""
        what = f"drift: {', '.join(names[:_SHOWN_FILES])}{more} out of step with crosshook.toml"
        yield Diagnosis(PROBLEM, what, _sync_line(scope))
    for below in wired_below(scope):
        yield Diagnosis(PROBLEM, f"{below} {HIDES_THE_ROOTS}", f"Run: crosshook eject --repo {as_typed(below)}")
    for finding in synced.findings:
        yield Diagnosis(NOTE, finding, "Change that in crosshook.toml, or accept the gap")


def handlers(config: Config) -> Iterator[Diagnosis]:
    for hook, _ in resolve(config).hooks:
        root = config.scope.root / hook.within
        program = words_of(hook.command)[0]
        program = program if from_the_root(program) == program else f"./{from_the_root(program)}"
        is_spelt_out = not re.search("[=$`~]", program)
        fix = f"Restore it, or run: crosshook uninstall all --name {hook.name}{' --user' * config.scope.user}"
        if hook.script and not (root / hook.script).is_file():
            yield Diagnosis(PROBLEM, f'hook "{hook.name}": {hook.script} is missing', fix)
        elif hook.script and hook.python_arguments is not None:
            try:
                compile((root / hook.script).read_bytes(), hook.script, "exec", dont_inherit=True)
            except (SyntaxError, ValueError) as error:
                yield Diagnosis(PROBLEM, f'hook "{hook.name}": {type(error).__name__}: {error}', f"Mend {hook.script}")
        elif hook.script and is_spelt_out and os.name == "nt":
            yield from _not_started_on_windows(hook, [program], root, fix)
        elif hook.script and is_spelt_out and not shutil.which(root / program if "/" in program else program):
            if "/" not in program or not (root / program).is_file():
                yield Diagnosis(PROBLEM, f'hook "{hook.name}": {program} is missing or not executable', fix)
            elif hook.protocol or not shebang(str(root / program)):
                fix = f"Run: chmod +x {as_typed(config.scope.shown(root / program))}"
                yield Diagnosis(PROBLEM, f'hook "{hook.name}": {program} is not executable', fix)


def _not_started_on_windows(hook: Hook, argv: list[str], root: Path, fix: str) -> Iterator[Diagnosis]:
    try:
        startable(argv, str(root), dict(os.environ))
    except NeedsBash as error:
        yield Diagnosis(PROBLEM, f'hook "{hook.name}" {error}', "Install that")
    except FileNotFoundError as error:
        yield Diagnosis(PROBLEM, f'hook "{hook.name}": {error.filename} is missing', fix)


def bound_drift(synced: SyncResult) -> Iterator[Diagnosis]:
    """The list that was bound may be behind, since the entries follow the checkout's own."""
    scope = synced.config.scope
    binding = own_binding(scope) if synced.config.raw else None
    changes = plan_binding(synced.wiring, binding.agents, lambda _: ())[1].changes if binding else []
    names = [change.path for change in changes if not change.path.is_relative_to(folder() / EVERY_REPO)]
    if binding and set(names) - {folder() / "ledger.json"}:
        what = "the bound entries in your home have drifted"
        yield Diagnosis(PROBLEM, what, sentence(how_to_bind(scope)).replace("Run ", "Run: "), binding.agents)


def guard_heads(config: Config) -> Iterator[Diagnosis]:
    for check in heads_of(config, config.scope.project_in_use()):
        if check.problem:
            yield Diagnosis(PROBLEM, f"the guard's {check.part} head: {check.problem}", "Then: crosshook guard health")


def probes(synced: SyncResult, agents: Sequence[Agent]) -> Iterator[Diagnosis]:
    """Runs each installed command. Finding the files proves nothing: python3 may be a stub."""
    scope = synced.config.scope
    work = [(each, slot) for each in agents for slot in synced.wiring.slots.get(each.host.id, ())]
    try:
        with ThreadPoolExecutor(4) as pool:
            yield from filter(None, pool.map(lambda pair: _probe(pair[0], pair[1], scope), work))
    except trying.OldWiring as error:
        what, _, fix = str(error).rpartition(". ")
        yield Diagnosis(NOTE, what, fix)


def _probe(each: Agent, slot: Slot, scope: Scope) -> Diagnosis | None:
    entry = trying.installed(each, slot.native, scope)
    if entry is None or not each.dialect.natives(slot.event):
        return None  # reported as drift, or as not bound
    root = scope.project_in_use().root
    if slot.shut and "deny" in each.dialect.spec(slot.native) and not pause_seconds_left():
        # No handler can judge a payload that is cut short, so a working gate must deny it, and say why.
        cut = json.dumps({"cwd": str(root)})[:-1].encode()
        answer = trying.run_entry(entry, Call(each.dialect, {}, slot.native), cut, scope, root)
        if answer.outcome == trying.NOT_WIRED:
            return None  # reported as not in force
        if answer.outcome != "deny" or trying.LAUNCHER in answer.failures:
            what = (
                "every call is blocked: the launcher does not start"
                if answer.outcome == "deny"
                else "the installed command does not block"
            )
            fix = f"Check that Python 3.9 or later is installed. {_sync_line(scope)}"
            return Diagnosis(PROBLEM, what, fix, [each.id], answer.stderr.strip() or None)
    for event in _harmless(slot, str(root)):
        (answer,) = trying.try_event(event, [each.id], scope)
        if answer.broken:
            what = "; ".join(f'hook "{name}" {failure}' for name, failure in answer.failures.items())
            return Diagnosis(
                PROBLEM, what, "Mend the hook, then run: crosshook doctor", [each.id], answer.stderr or None
            )
    return None


def _harmless(slot: Slot, cwd: str) -> list[Event]:
    """Only gates are given a call to judge: a hook at any other event exists to act."""
    if slot.event == PROMPT_SUBMIT:
        return [testing.prompt("hello", cwd=cwd)]
    if slot.event != PRE_TOOL or slot.native != slot.agent.dialect.natives(PRE_TOOL)[0]:
        return []
    return [testing.shell("echo hello", cwd=cwd), testing.write("hello.txt", "hello\n", cwd=cwd)]
