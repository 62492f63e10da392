"""Other entries in the same files, and the same hook wired a second way."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from crosshook.config import Config, Scope, load
from crosshook.doctor.finding import NOTE, PROBLEM, Finding
from crosshook.editing import read_data, value_at
from crosshook.errors import CrosshookError
from crosshook.runtime.event import PRE_TOOL, TOOL_EVENTS
from crosshook.wiring.agents import Agent, reached
from crosshook.wiring.entries import SCRIPTS

_COMMAND_KEYS = ("command", "bash", "powershell", "windows", "linux", "osx")


def entries(each: Agent, config: Config) -> Iterator[Finding]:
    """One bad entry can make an agent drop every hook in the file."""
    scope = config.scope
    file = each.config_file(Scope.home() if each.home_only else scope)
    if file is None or "template" in each.entry or each.host is not each:
        return
    try:
        events = value_at(read_data(file.path), file.keys)
    except CrosshookError as error:
        yield Finding(PROBLEM, str(error).partition(" Nothing was written")[0], "Mend that file", [each.id])
        return
    if "event_key" in each.entry and isinstance(events, list):
        listed = [(str(isinstance(item, dict) and item.get(each.entry["event_key"])), item) for item in events]
    else:
        table = events if isinstance(events, dict) else {}
        shapeless = [
            name for name, items in table.items() if name in each.dialect.events and not isinstance(items, list)
        ]
        for name in shapeless:
            yield Finding(PROBLEM, f"{scope.shown(file.path)}: {name} is not a list", "Make it one", [each.id])
        listed = [(name, item) for name, items in table.items() if isinstance(items, list) for item in items]
    for native, item in listed:
        if "crosshook:" not in str(item) and SCRIPTS not in str(item):
            yield from _neighbour(each, config, f"{scope.shown(file.path)}: another entry at {native}", native, item)


def _neighbour(each: Agent, config: Config, where: str, native: str, item: Any) -> Iterator[Finding]:
    fault = _fault(each, native, item)
    if fault:
        what = f"{where} {fault}, which can void every hook in the file"
        yield Finding(PROBLEM, what, "Mend that entry, or take it out", [each.id], str(item)[:200])
        return
    event = each.dialect.spec(native)["event"]
    matcher = item.get("matcher")
    if event in TOOL_EVENTS and matcher and _misses(each, matcher):
        yield Finding(
            NOTE, f'{where} has the matcher "{matcher}", which fits no tool', "Use the tool's exact name", [each.id]
        )
    twice = [hook for hook in config.hooks if hook.script and event in hook.events and hook.script in str(item)]
    for hook in twice:
        what = f'double wiring: {where} also runs {hook.script}, so hook "{hook.name}" runs twice'
        yield Finding(PROBLEM, what, "Take that entry out", [each.id])
    if event == PRE_TOOL and not twice and "transform" in each.dialect.spec(native):
        what = f"{where} runs beside ours, and can cancel or bypass a rewrite"
        yield Finding(NOTE, what, "If either rewrites calls, wire that one through crosshook install too", [each.id])


def _fault(each: Agent, native: str, item: Any) -> str | None:
    if not isinstance(item, dict):
        return "is not an object"
    grouped = each.groups_hooks(native)
    if grouped and not isinstance(item.get("hooks"), list):
        return 'has no "hooks" list'
    for hook in item["hooks"] if grouped else [item]:
        if not isinstance(hook, dict):
            return "holds a hook that is not an object"
        if grouped and "type" not in hook:
            return 'holds a hook with no "type"'
        if hook.get("type", "command") == "command" and not any(
            isinstance(hook.get(key), str) for key in _COMMAND_KEYS
        ):
            return 'holds a hook with no "command"'
        if not isinstance(hook.get("timeout", 1), int | float):
            return "has a timeout that is not a number"
    return None if isinstance(item.get("matcher") or "", str) else "has a matcher that is not text"


def _misses(each: Agent, matcher: str) -> bool:
    """True only for what plainly means a known tool and does not match it: `bash` for Bash, or `Bash(git *)`."""
    tools = each.dialect.tools
    meant = re.split(r"[|(]", matcher)[0].lower() in map(str.lower, tools)
    try:
        return meant and not any(re.search(matcher, tool) for tool in tools)
    except re.error:
        return meant


def wired_twice(config: Config, agents: Sequence[Agent]) -> Iterator[Finding]:
    scope = config.scope
    try:
        other = load(Scope.project() if scope.user else Scope.home())
    except CrosshookError:
        return
    for hook in config.hooks:
        for twin in other.hooks if other.scope.root != scope.root else ():
            both = [each.id for each in reached(hook.agents, scope) if each in reached(twin.agents, other.scope)]
            if twin.name == hook.name and both and set(hook.events) & set(twin.events):
                what = f'double wiring: hook "{hook.name}" is in the project and your user config, so it runs twice'
                yield Finding(NOTE, what, f"If it has side effects: crosshook uninstall all --name {hook.name}", both)
    names = {hook.name for hook in config.hooks}
    for each in agents:
        for folder, name in _plugin_hooks(each):
            if name in names:
                what = f'double wiring: the plugin in {folder} also has hook "{name}", so it runs twice'
                yield Finding(NOTE, what, "If it has side effects, take out the plugin or the hook", [each.id])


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
