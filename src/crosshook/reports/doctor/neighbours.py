"""Other entries in the same files, and the same hook wired a second way."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from crosshook.adapters.registry import Agent, reached_by, select
from crosshook.config import Config, Hook, Scope, load, resolve
from crosshook.editing import read_data, value_at
from crosshook.outputs.wiring.hook_file import entry_fault, faults, foreign_entries
from crosshook.reports.doctor.diagnosis import NOTE, PROBLEM, Diagnosis, sentence
from crosshook.reports.in_force import Inspection
from crosshook.runtime.errors import CrosshookError
from crosshook.runtime.event import PRE_TOOL, TOOL_EVENTS


def entries(each: Agent, inspection: Inspection) -> Iterator[Diagnosis]:
    """What does not cost our own hooks; `wiring.in_force` tells of what does."""
    config, file = inspection.synced.config, inspection.hook_file(each)
    if file is None or "template" in each.entry or each.host is not each:
        return
    for fault in faults(each, config.scope, file, inspection.natives(each)):
        if not fault.costs_our_hooks:
            yield Diagnosis(PROBLEM, fault.what, sentence(fault.fix), [each.id])
    try:
        events = value_at(read_data(file.path), file.keys)
    except CrosshookError:
        return
    for entry in foreign_entries(each, events):
        if entry_fault(each, entry) is None:
            yield from _neighbour(
                each, config, f"{config.scope.shown(file.path)}: another entry at {entry.native}", *entry
            )


def _neighbour(each: Agent, config: Config, where: str, native: str, item: Any) -> Iterator[Diagnosis]:
    event = each.dialect.spec(native)["event"]
    matcher = item.get("matcher")
    if event in TOOL_EVENTS and matcher and _misses(each, matcher):
        yield Diagnosis(
            NOTE, f'{where} has the matcher "{matcher}", which fits no tool', "Use the tool's exact name", [each.id]
        )
    ours = (hook for hook, _ in resolve(config).hooks if each in reached_by(hook) and not hook.imported)
    twice = [hook for hook in ours if hook.script and event in hook.events and hook.script in str(item)]
    for hook in twice:
        what = f'double wiring: {where} also runs {hook.script}, so hook "{hook.name}" runs twice'
        yield Diagnosis(PROBLEM, what, "Take that entry out", [each.id])
    if event == PRE_TOOL and not twice and "transform" in each.dialect.spec(native):
        what = f"{where} runs beside ours, and can cancel or bypass a rewrite"
        yield Diagnosis(NOTE, what, "If either rewrites calls, wire that one through crosshook install too", [each.id])


def _misses(each: Agent, matcher: str) -> bool:
    """True only for what plainly means a known tool and does not match it: `bash` for Bash, or `Bash(git *)`."""
    tools = each.dialect.tools
    meant = re.split(r"[|(]", matcher)[0].lower() in map(str.lower, tools)
    try:
        return meant and not any(re.search(matcher, tool) for tool in tools)
    except re.error:
        return meant


def wired_twice(config: Config, agents: Sequence[Agent]) -> Iterator[Diagnosis]:
    scope = config.scope
    try:
        other = load(Scope.project() if scope.user else Scope.home())
        twins = resolve(other).hooks if other.scope.root != scope.root else []
    except CrosshookError:
        return
    for hook, _ in resolve(config).hooks:
        for twin, _ in twins:
            both = [each.id for each in select(hook.agents).hooked() if each in select(twin.agents).hooked()]
            if twin.name == hook.name and _may_act(hook) and both and set(hook.events) & set(twin.events):
                what = f'double wiring: hook "{hook.name}" is in the project and your user config, so it runs twice'
                fix = f"crosshook uninstall {','.join(both)} --name {hook.name} --user"
                yield Diagnosis(NOTE, what, f"If it has side effects, take yours out, for every repo: {fix}", both)
    names = {hook.name for hook, _ in resolve(config).hooks}
    for each in agents:
        for folder, name in _plugin_hooks(each):
            if name in names:
                what = f'double wiring: the plugin in {folder} also has hook "{name}", so it runs twice'
                yield Diagnosis(NOTE, what, "If it has side effects, take out the plugin or the hook", [each.id])


def _may_act(hook: Hook) -> bool:
    """The guard, rules and the log do no harm twice, and the user's copy protects their other repos."""
    return hook.builtin not in ("guard", "log", "permissions", "redact", "rules", "sandbox", "undo")


def _plugin_hooks(each: Agent) -> Iterator[tuple[Path, str]]:
    homes = [
        path
        for path in each.dialect.data["protect"]
        if path.startswith("~") and path.endswith(("plugins/", "extensions/"))
    ]
    for path in (found for home in homes for found in each.home_path(home).rglob("hooks.json")):
        try:
            listed = read_data(path)
        except CrosshookError:
            continue
        if isinstance(listed, dict) and listed.get("scope") == "plugin":
            yield from ((path.parent, hook["name"]) for hook in listed["hooks"])
