"""Records the shapes of payloads: keys and types, the event's and the tool's name, and no value."""

from __future__ import annotations

import os
import re

from crosshook.runtime import event, fastjson
from crosshook.runtime.checksum import checksum
from crosshook.runtime.codec import dialect, results
from crosshook.runtime.codec.arguments import USUAL_KEYS
from crosshook.runtime.secrets import in_text
from crosshook.runtime.store.folders import make_private_folder, replace_text, state_folder, state_home

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from crosshook.runtime.engine.builtin import HookSetup
    from crosshook.runtime.engine.trace import Trace

EVENTS = event.EVENTS
ON_ERROR = "allow"

VERSION = 1
MASK = "<key>"
MAX_DEPTH = 8
_NAME = re.compile(r"[A-Za-z][\w.:-]{0,79}")
_IDENTIFIER = re.compile(r"(?=.*[a-z])[A-Za-z_]{1,40}")
_MAPS = re.compile(r"env|environment|headers|answers|annotations|variables|vars|params|labels|secrets|files", re.I)
_TYPES = {dict: "object", list: "list", str: "string", bool: "boolean", int: "number", float: "number"}


def record(trace: Trace, setup: HookSetup) -> None:
    if setup.trial:
        return
    seen = trace.event
    text = fastjson.dumps(
        {
            "version": VERSION,
            "agent": seen.agent,
            "native_event": _name(seen.native_event),
            "tool": _name(seen.tool),
            "shape": shape_of(seen.raw, dialect.load(seen.agent), opaque_result=seen.kind in ("mcp", "other")),
        }
    )
    folder = captures_folder(setup.root if setup.scope == "project" else None)
    make_private_folder(folder)
    path = os.path.join(folder, f"{checksum(text.encode())}.json")  # so each shape is kept once
    replace_text(path, text)


def captures_folder(root: str | None) -> str:
    return os.path.join(state_folder(root) if root else state_home(), "captures")


def shape_of(payload: dict[str, Any], spoken: dialect.Dialect, *, opaque_result: bool) -> dict[str, list[str]]:
    """Each path in the payload, with the types found there.

    A key is kept where a program chose it: in the envelope, among a tool's arguments, and in the records of a list.
    Anywhere else it may be the user's data, and is masked unless it is a word that we already know.
    """
    fields = [path for paths in spoken.fields.values() for path in paths]
    known = {word for path in fields for word in path.split(".")} | {"type", *results.TEXT_KEYS}
    known.update(*USUAL_KEYS.values(), *spoken.data.get("argument_names", {}).values())
    known.update(spoken.data.get("output_keys", ()))
    results_at = tuple(spoken.fields.get("output", ())) if opaque_result else ()
    found: dict[str, set[str]] = {}

    def walk(value: Any, path: str, depth: int) -> None:
        found.setdefault(path, set()).add(_TYPES.get(type(value), "null"))
        if isinstance(value, list) and depth < MAX_DEPTH:
            for item in value:
                walk(item, f"{path}[]", depth + 1)
        elif isinstance(value, dict) and depth < MAX_DEPTH:
            chosen = depth <= 1 or path in fields or (path.endswith("[]") and not opaque_result)
            chosen = chosen and not _MAPS.fullmatch(path.rpartition(".")[2]) and not path.startswith(results_at)
            for key, item in value.items():
                kept = key in known or (chosen and _IDENTIFIER.fullmatch(key) and not in_text.find(key))
                walk(item, f"{path}.{key if kept else MASK}".lstrip("."), depth + 1)

    walk(payload, "", 0)
    return {path: sorted(types) for path, types in sorted(found.items()) if path}


def _name(name: str | None) -> str | None:
    return name if name is None or (_NAME.fullmatch(name) and not in_text.find(name)) else MASK
