"""Reads an agent's hook file as the agent does. One fault anywhere in it can cost every hook."""

import json
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from crosshook.adapters.registry import Agent, ConfigFile
from crosshook.config import Scope
from crosshook.editing import read_data, read_text, value_at
from crosshook.editing.json_syntax import TRAILING_COMMA, liberties
from crosshook.editing.text import refusal
from crosshook.outputs.wiring.entries import SCRIPTS
from crosshook.outputs.wiring.strict_loader import refusals
from crosshook.runtime.errors import Refusal

_TYPES: dict[str, tuple[Any, str]] = {
    "string": (str, "text"),
    "number": (int | float, "a number"),
    "boolean": (bool, "true or false"),
    "array": (list, "a list"),
    "object": (dict, "an object"),
}
# The names are those of `survives` in wiring.toml.
_ENTRY_FAULTS = {
    "not an object": "is not an object",
    "ungrouped": 'has no "hooks" list',
    "no type": 'holds a hook with no "type"',
    "no command": 'holds a hook with no "command"',
    "timeout": "has a timeout that is not a number",
    "matcher": "has a matcher that is not text",
}


class Fault(NamedTuple):
    what: str
    fix: str
    costs_our_hooks: bool = True


class ForeignEntry(NamedTuple):
    native: str
    value: Any


def faults(each: Agent, scope: Scope, file: ConfigFile, natives: Collection[str]) -> list[Fault]:
    """`natives` are the events at which we have entries."""
    name = scope.shown(file.path)
    if "template" in each.entry:
        return []
    try:
        data = read_data(file.path)
    except Refusal as error:
        return [Fault(error.fault, error.advice.lower())]
    saving = [
        Fault(f"{name}:{line} has a {liberty}, so {each.id} drops the whole file", f"take the {liberty} out")
        for liberty, line in _not_tolerated(each, file.path).items()
    ]
    for what, fix in refusals(each, scope, file.path, data) if "loader" in each.data and not saving else ():
        saving.append(Fault(f"{name} {what}, so {each.id} drops the whole file", fix))
    return [*saving, *_in_settings(each, name, data), *_in_entries(each, name, value_at(data, file.keys), natives)]


def refuse_a_slip(each: Agent, path: Path) -> None:
    """A comment or a BOM is a way of saving, which we keep and warn of. A trailing comma is a slip."""
    if line := _not_tolerated(each, path).get(TRAILING_COMMA):
        raise refusal(path, f"a trailing comma makes {each.dialect.name} drop this whole file", "Take it out", line)
    data = read_data(path) if each.data.get("one_layout") else None
    if isinstance(data, dict) and isinstance(events := data.get("hooks", {}), dict):
        strays = [key for key in data if key != "hooks"] + [key for key in events if key not in each.dialect.events]
        if strays:
            what = f'{each.dialect.name} would not read "{strays[0]}" beside our entries'
            raise refusal(path, what, f'Put every event under "hooks", named as {", ".join(each.dialect.events)}')


def foreign_entries(each: Agent, events: Any) -> list[ForeignEntry]:
    """All but crosshook's own, given the value that holds the file's events."""
    if "event_key" in each.entry and isinstance(events, list):
        listed = [(str(isinstance(item, dict) and item.get(each.entry["event_key"])), item) for item in events]
    else:
        table = events if isinstance(events, dict) else {}
        listed = [(native, item) for native, items in table.items() if isinstance(items, list) for item in items]
    return [ForeignEntry(*pair) for pair in listed if "crosshook:" not in str(pair[1]) and SCRIPTS not in str(pair[1])]


def entry_fault(each: Agent, entry: ForeignEntry) -> str | None:
    """A key of `_ENTRY_FAULTS`."""
    item, grouped = entry.value, each.groups_hooks(entry.native)
    if not isinstance(item, dict):
        return "not an object"
    if grouped and not isinstance(item.get("hooks"), list):
        return "ungrouped"
    command_keys = ("command", *each.entry.get("other_command_keys", ()))
    for hook in item["hooks"] if grouped else [item]:
        if not isinstance(hook, dict):
            return "not an object"
        if not isinstance(hook.get("timeout", 1), int | float):
            return "timeout"
        if grouped and "type" not in hook:
            return "no type"
        if hook.get("type", "command") == "command" and not any(isinstance(hook.get(key), str) for key in command_keys):
            return "no command"
    return None if isinstance(item.get("matcher") or "", str) else "matcher"


def _not_tolerated(each: Agent, path: Path) -> dict[str, int]:
    saved = read_text(path) if path.suffix == ".json" else None
    if saved is None:
        return {}
    found = liberties(saved.text)
    if saved.bom:
        found["BOM" if saved.encoding == "utf-8" else f"{saved.encoding.upper()} encoding"] = 1
    return {liberty: line for liberty, line in found.items() if liberty not in each.data.get("tolerates", ())}


def _in_settings(each: Agent, name: str, data: Any) -> Iterator[Fault]:
    drops = f"so {each.id} drops the whole file"
    known = each.data.get("only_keys")
    for key in data if known and isinstance(data, dict) else ():
        if key not in (known or ()):
            yield Fault(f"{name} has the key {json.dumps(key)}, {drops}", "take that key out")
    for dotted, kind in each.data.get("setting_types", {}).items():
        value, (wanted, words) = value_at(data, dotted.split(".")), _TYPES[kind]
        if value is not None and not isinstance(value, wanted):
            yield Fault(f"{name}: {dotted} is not {words}, {drops}", "mend that setting")


def _in_entries(each: Agent, name: str, events: Any, natives: Collection[str]) -> Iterator[Fault]:
    found = [
        ("not a list", native, f"{name}: {native} is not a list")
        for native, items in (events.items() if isinstance(events, dict) else ())
        if native in each.dialect.events and not isinstance(items, list)
    ]
    for entry in foreign_entries(each, events):
        if kind := entry_fault(each, entry):
            found.append((kind, entry.native, f"{name}: another entry at {entry.native} {_ENTRY_FAULTS[kind]}"))
    for kind, native, what in dict.fromkeys(found):
        elsewhere = () if native in natives else each.data.get("survives_at_other_events", ())
        fatal = kind not in (*each.data.get("survives", ()), *elsewhere)
        effect = "which can void every hook in the file" if fatal else "so the agent may skip it"
        yield Fault(f"{what}, {effect}", "mend that entry, or take it out", fatal)
