"""The module for handlers in JavaScript or TypeScript. Its Event is written from Python's."""

import inspect
import json
import re
from collections.abc import Iterable, Mapping

from crosshook.editing.text import read_whole
from crosshook.runtime.decision import OUTCOMES
from crosshook.runtime.engine.compiled import CompiledHook
from crosshook.runtime.event import EVENTS, FIELDS, KINDS, UNKNOWN, Event
from crosshook.runtime.resources import PACKAGE
from crosshook.runtime.values import Command, Edit, FileChange

_WORDS = {"str": "string", "int": "number", "bool": "boolean", "None": "null", "hints.Any": "any"}
_CHOICES = {"event": (*EVENTS, UNKNOWN), "kind": (*KINDS, None)}


def files_for(hooks: Iterable[CompiledHook]) -> dict[str, bytes]:
    """By their names in our folder. None unless such a handler is wired."""
    commands = (hook["command"] for hook in hooks if "protocol" not in hook)
    if not any(re.search(r"\.[cm]?[jt]s\b", command) for command in commands):
        return {}
    blank = {name: getattr(Event("", ""), name) for name in FIELDS if name != "state_dir"} | {"state_dir": None}
    records = [_interface(each, inspect.get_annotations(each.__init__)) for each in (Command, Edit, FileChange)]
    records += [_interface(Event, inspect.get_annotations(Event)), f"export type Outcome = {_one_of(OUTCOMES)}"]
    return {
        "crosshook.mjs": _filled("crosshook.mjs", "{ /* fields */ }", json.dumps(blank)),
        "crosshook.d.mts": _filled("crosshook.d.mts", "/* records */", "\n\n".join(records)),
    }


def _filled(name: str, place: str, text: str) -> bytes:
    template = read_whole(f"{PACKAGE}/runtime/launcher/scripts/{name}").replace(b"\r\n", b"\n")
    return template.replace(place.encode(), text.encode())


def _interface(record: type, annotations: Mapping[str, str]) -> str:
    fields = {name: _in_typescript(hint) for name, hint in annotations.items() if name != "return"}
    if record is Event:  # the launcher always gives a folder
        fields |= {name: _one_of(choices) for name, choices in _CHOICES.items()} | {"state_dir": "string"}
    lines = "".join(f"  {name}: {hint}\n" for name, hint in fields.items())
    return f"export interface {record.__name__} {{\n{lines}}}"


def _in_typescript(hint: str) -> str:
    hint = re.sub(r"(?:list|hints\.Iterable)\[(\w+)\]", r"\1[]", hint)
    hint = re.sub(r"dict\[(.+)\]", r"Record<\1>", hint)
    return re.sub(r"[\w.]+", lambda word: _WORDS.get(word[0], word[0]), hint)


def _one_of(choices: Iterable[str | None]) -> str:
    return " | ".join(map(json.dumps, choices))
