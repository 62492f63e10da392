"""The hook list that the launcher reads."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from crosshook.adapters.registry import Agent, agent, agents_files, every_agent, reached_by
from crosshook.config import Config, Hook, resolve
from crosshook.config.pack_pins import pins_of, was_edited
from crosshook.config.pack_skips import skips_of
from crosshook.config.tables import table_for
from crosshook.outputs.wiring.command_lines import Location
from crosshook.outputs.wiring.entries import marker
from crosshook.outputs.wiring.matchers import kinds_meant
from crosshook.outputs.wiring.slots import Slot, guests, slots
from crosshook.runtime.effects.shell.options import names
from crosshook.runtime.engine.compiled import CompiledHook, CompiledList, CompiledPack, EntryFacts, ListScope
from crosshook.runtime.engine.hooklist import BOUND_VERSION, VERSION
from crosshook.runtime.event import PRE_TOOL, PROMPT_SUBMIT, SESSION_START, STOP

# Tables that only the command line reads. Every other is for a built-in handler, and is compiled.
_NOT_COMPILED = names(
    "version agents hook rule pack import folders instructions check bundle mcp skill command subagent unhooked_tools"
)
_TOLD_AT = (SESSION_START, PROMPT_SUBMIT, PRE_TOOL, STOP)
_SHORT_HASH = 12


def compile_hook(hook: Hook) -> CompiledHook:
    compiled: CompiledHook = {
        "name": hook.name,
        "command": hook.command,
        "agents": sorted({each.host.id for each in reached_by(hook)}),
        "events": list(hook.events),
        "tools": list(hook.tools),
        "listings": hook.listings,
        "timeout": hook.timeout,
        "on_error": hook.on_error,
    }
    if hook.builtin and hook.interface:
        compiled |= {"builtin": hook.builtin, "judges": hook.interface.judges, "records": hook.interface.records}
    if hook.builtin == "rules":
        compiled["records"] = "seen" in (hook.table or {}) and PRE_TOOL in hook.events
    if hook.interface and hook.interface.withholds:
        compiled["withholds"] = True
    if hook.script:
        compiled["file"] = hook.script
    if hook.python_arguments is not None:
        compiled["arguments"] = hook.python_arguments
    if hook.mode == "observe":
        compiled["mode"] = "observe"
    if hook.table is not None:
        compiled["table"] = hook.table
    if hook.protocol:
        compiled |= {"protocol": hook.protocol, "natives": list(hook.natives)}
    if hook.approve_in:
        compiled["approve_in"] = list(hook.approve_in)
    if hook.watch:
        compiled["watch"] = list(hook.watch)
    return _with_its_layer(_narrowed(compiled, hook), hook)


def _narrowed(compiled: CompiledHook, hook: Hook) -> CompiledHook:
    if hook.matcher:
        compiled["matcher"] = hook.matcher
    if hook.matcher and not hook.protocol:
        compiled["matcher_kinds"] = kinds_meant(hook.matcher, compiled["agents"])
    if hook.paths:
        compiled["paths"] = list(hook.paths)
    return compiled


def _with_its_layer(compiled: CompiledHook, hook: Hook) -> CompiledHook:
    if hook.base and hook.builtin:
        compiled["base"] = hook.base
    if hook.within:
        compiled["within"] = hook.within
    if hook.final:
        compiled["final"] = True
    if hook.not_in:
        compiled["not_in"] = sorted({agent(each).host.id for each in hook.not_in})
    if (source := hook.imported) and source.stands_in and agent(source.owner).root_only:
        compiled["missed_by"] = source.owner
    if (source := hook.imported) and (source.heard_by or source.returned):
        guests = list(source.heard_by)
        compiled["imported"] = {
            "owner": source.owner,
            "file": source.file,
            "heard_by": guests,
            "returned": source.returned,
        }
    return compiled


def slots_by_host(hooks: Sequence[CompiledHook], scope: ListScope = "user") -> dict[str, list[Slot]]:
    hosts = sorted({host for hook in hooks for host in hook["agents"]})
    return {host: found for host in hosts if (found := slots(agent(host), hooks, scope))}


def hook_list(
    config: Config, hooks: Sequence[CompiledHook], kind: ListScope, location: Location, files: Mapping[str, str]
) -> CompiledList:
    """`files` names the config file that holds each agent's entries."""
    listed: CompiledList = {
        "version": BOUND_VERSION if kind == "bound" else VERSION,
        "scope": kind,
        "hooks": list(hooks),
        "tables": {name: table for name, table in config.data.items() if name not in _NOT_COMPILED},
        "hosts": {each.id: each.host.id for each in every_agent() if each.host is not each},
        "entries": {
            host: _entry_facts(agent(host), found, location, files.get(host))
            | (_of_a_project(agent(host), found) if kind == "project" else {})
            for host, found in slots_by_host(hooks, kind).items()
        },
    }
    for name in ("guard", "permissions"):
        if table := table_for(config, name):
            listed["tables"][name] = table
    if any(hook.get("builtin", "rules") != "rules" for hook in hooks):
        listed["protected"] = agents_files()
    if packs := _packs(config):
        listed["packs"] = packs
    return listed


def _packs(config: Config) -> dict[str, CompiledPack]:
    """With those that the packs use. Of one that comes twice, the copy that is enforced counts."""
    found: dict[str, CompiledPack] = {}
    layers = resolve(config).layers
    held = [(pin, layer, skips_of(layer, layers)) for pin, layer in pins_of(config, layers)]
    for pin, layer, skips in sorted(held, key=lambda each: (not each[1].observes, -len(each[2].names))):
        pack = found[pin.name] = CompiledPack()
        if was_edited(pin.table):
            pack["edited"] = "pin"
        elif "rev" in pin.table:
            pack["rev"] = pin.table["rev"]
        if "commit" in pin.table and "edited" not in pack:
            pack["commit"] = pin.table["commit"][:_SHORT_HASH]
        else:
            pack["content"] = pin.table["content"].partition(":")[2][:_SHORT_HASH]
        if layer.observes:
            pack["mode"] = "observe"
        elif skips.leave_nothing:
            pack["mode"] = "skipped"
        if skips.names:
            pack["skipped"] = ", ".join(skips.names)
        if layer.config.hooks:
            pack["agents"] = sorted({each.host.id for hook in layer.config.hooks for each in reached_by(hook)})
    return dict(sorted(found.items()))


def _entry_facts(host: Agent, found: list[Slot], location: Location, file: str | None) -> EntryFacts:
    facts: EntryFacts = {"budgets": {slot.native: slot.budget for slot in found}}
    sure = {g.id: [mark for mark in g.dialect.data["marks"] if mark.get("sure")] for g in guests(host)}
    if sure:
        facts["guests"] = sure
    if file:
        # Reversed, so that an event with several native ones is known by the first.
        tags = {slot.event: marker(slot, location) for slot in reversed(found)}
        facts |= {"file": file, "tags": tags}
    return facts


def _of_a_project(host: Agent, found: list[Slot]) -> EntryFacts:
    return _telling(host, found) | ({"hands_on": True} if "hides" in host.dialect.data else {})


def _telling(host: Agent, found: list[Slot]) -> EntryFacts:
    """The earliest event that can carry a word to the person, or failing that to the model."""
    early = sorted((slot for slot in found if slot.judged), key=lambda slot: (*_TOLD_AT, slot.event).index(slot.event))
    able = [slot.native for form in ("warn", "context") for slot in early if form in host.dialect.spec(slot.native)]
    if not (host.root_only and able):
        return {}
    return {"programs": host.data["programs"], "folders": host.data["folders"], "tells_at": able[0]}


def dumped(listed: Mapping[str, Any]) -> bytes:
    """One hook, table or agent a line, so that a change makes a short diff."""

    def lines(value: Any) -> str:
        if not value or not isinstance(value, list | dict):
            return json.dumps(value)
        if isinstance(value, list):
            return "[\n" + ",\n".join(f"    {json.dumps(item)}" for item in value) + "\n  ]"
        members = (f"    {json.dumps(key)}: {json.dumps(item, default=str)}" for key, item in value.items())
        return "{\n" + ",\n".join(members) + "\n  }"

    return ("{\n" + ",\n".join(f'  "{key}": {lines(value)}' for key, value in listed.items()) + "\n}\n").encode()
