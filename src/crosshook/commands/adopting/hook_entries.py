"""Reads the hooks in agents' own files, as `[[hook]]` tables."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from crosshook.adapters.registry import Agent
from crosshook.config import Hook
from crosshook.config.hooks import MAX_TIMEOUT, protocols
from crosshook.editing import value_at
from crosshook.editing.flow import Route
from crosshook.runtime.codec.translating import portable_event
from crosshook.runtime.errors import CrosshookError
from crosshook.runtime.event import EVENTS, PROMPT_SUBMIT, STOP, TOOL_EVENTS
from crosshook.runtime.matching import secrets

_USUAL_TIMEOUT = 60
_LABELS = ("name", "description", "statusMessage", "comment")
_SAYS_NOTHING = {"async": False, "shell": "bash", "cwd": ".", "sequential": False, "enabled": True, "env": {}}
_OURS = re.compile(r"\.crosshook[/\\]|\bcrosshook:(project|user)\b")


class Entry(NamedTuple):
    """`group` is what holds it, apart from its hooks; None where the agent has no groups."""

    owner: Agent
    path: Path
    route: Route
    native: str
    group: dict[str, Any] | None
    body: Any

    def __str__(self) -> str:
        body = self.body if isinstance(self.body, dict) else {}
        said = next((str(body[key]) for key in ("command", "bash", "prompt", "url") if key in body), "")
        return f"the {self.native} hook {' '.join(secrets.redact(said).split())[:50]}".strip()


def entries_in(owner: Agent, path: Path, data: Any, keys: tuple[str, ...]) -> Iterator[Entry]:
    events = value_at(data, keys)
    for native, items in events.items() if isinstance(events, dict) else ():
        for index, item in enumerate(items if isinstance(items, list) and native != "disabled" else ()):
            route = (*keys, native, index)
            if isinstance(item, dict) and isinstance(item.get("hooks"), list):
                group = {key: value for key, value in item.items() if key != "hooks"}
                found = [
                    Entry(owner, path, (*route, "hooks", at), native, group, one)
                    for at, one in enumerate(item["hooks"])
                ]
            else:
                found = [Entry(owner, path, route, native, None, item)]
            yield from (entry for entry in found if not _OURS.search(str(entry.body)))


def table_of(entry: Entry) -> dict[str, Any]:
    """Without a name or agents. An error says why the hook cannot travel."""
    owner, facts = entry.owner, entry.owner.data.get("adopt", {})
    if owner.id not in protocols():
        raise CrosshookError(f"hooks that were written for {owner.dialect.name} cannot be run elsewhere")
    if not isinstance(entry.body, dict):
        raise CrosshookError("it is no table of keys")
    keys = {**(entry.group or {}), **entry.body}
    keys = {key: value for key, value in keys.items() if key not in _LABELS and _SAYS_NOTHING.get(key, ...) != value}
    if (kind := keys.pop("type", "command")) != "command":
        raise CrosshookError(f"only {owner.dialect.name} can run a hook of type {kind}")
    command, matcher = keys.pop("bash" if "bash" in keys else "command", None), keys.pop("matcher", None) or ""
    given = keys.pop(owner.entry.get("timeout_key", "timeout"), None)
    shut = keys.pop("failClosed", False) is True
    event = portable_event(owner.dialect, entry.native)
    if event not in EVENTS or not owner.dialect.natives(event) or entry.native in facts.get("own_events", ()):
        raise CrosshookError("other agents have no such event")
    if keys:
        raise CrosshookError(f'"{next(iter(keys))}" has no like in other agents')
    if not isinstance(command, str) or not isinstance(matcher, str) or type(given or 0) not in (int, float):
        raise CrosshookError("its command, matcher or timeout is missing or of the wrong type")
    if (entry.group is not None) != owner.groups_hooks(entry.native):
        raise CrosshookError(f"it is not in the shape that {owner.dialect.name} documents")
    if secrets.find(command):
        raise CrosshookError("its command may hold a secret")
    unit = owner.entry.get("timeout_unit", 1)
    seconds = min(given, MAX_TIMEOUT * unit) / unit if given else min(facts.get("timeout", _USUAL_TIMEOUT), MAX_TIMEOUT)
    table = {
        "command": command,
        "protocol": owner.id,
        "events": [entry.native],
        **_matcher(entry, event, matcher),
        "timeout": int(seconds) if float(seconds).is_integer() else seconds,
        "on_error": "deny" if shut else "allow",
    }
    Hook.from_table(table)
    return table


def _matcher(entry: Entry, event: str, matcher: str) -> dict[str, str]:
    if matcher in ("", "*", ".*") or event in (STOP, PROMPT_SUBMIT):
        return {}
    if event not in TOOL_EVENTS and entry.native not in entry.owner.dialect.data["scripts"].get("matched_on", {}):
        raise CrosshookError("its matcher has no meaning in other agents")
    return {"matcher": matcher}
