"""Reads the hooks in agents' own files, as `[[hook]]` tables."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from crosshook.config.agent_folders import facts_of, groups_hooks, host_of
from crosshook.config.hooks import MAX_TIMEOUT, Hook, protocols
from crosshook.editing import value_at
from crosshook.editing.flow import Route
from crosshook.runtime.codec.dialect import Dialect, load
from crosshook.runtime.codec.translating import portable_event
from crosshook.runtime.errors import CrosshookError
from crosshook.runtime.event import EVENTS, PRE_TOOL, PROMPT_SUBMIT, STOP, TOOL_EVENTS
from crosshook.runtime.rules.native import texts_at
from crosshook.runtime.secrets import in_text

_USUAL_TIMEOUT = 60
_IGNORED = ("name", "description", "statusMessage", "comment", "powershell")  # the last is its Windows form
_SAYS_NOTHING = {"async": False, "shell": "bash", "cwd": ".", "sequential": False, "enabled": True, "env": {}}
_OURS = re.compile(r"\.crosshook[/\\]|\bcrosshook:(project|user)\b")


class Entry(NamedTuple):
    """`group` is what holds it, apart from its hooks; None where the agent has no groups."""

    owner: str
    path: Path
    route: Route
    native: str
    group: dict[str, Any] | None
    body: Any

    @property
    def command(self) -> str:
        body = self.body if isinstance(self.body, dict) else {}
        return next((body[key] for key in ("bash", "command") if isinstance(body.get(key), str)), "")

    def __str__(self) -> str:
        body = self.body if isinstance(self.body, dict) else {}
        said = self.command or next((str(body[key]) for key in ("prompt", "url") if key in body), "")
        return f"the {self.native} hook {' '.join(in_text.redact(said).split())[:50]}".strip()


def keys_in(owner: str, file: str) -> tuple[str, ...]:
    """Where the events stand in that file of the agent's."""
    usual = facts_of(owner).get("project", {})
    return tuple(usual["keys"]) if usual.get("file") == file else ("hooks",)


def is_switched_off(entry: Entry, data: dict[str, Any]) -> bool:
    """Gemini CLI also lists hooks that are off, by name or by command."""
    tables = ("hooks", "hooksConfig")
    if data.get("disableAllHooks") or any(value_at(data, (table, "enabled")) is False for table in tables):
        return True
    known_by = [entry.body.get(key) for key in ("name", "command")] if isinstance(entry.body, dict) else []
    return any(name in known_by for table in tables for name in texts_at(data, table, "disabled"))


def timeout_key(owner: str) -> tuple[str, int]:
    """Its name, and how many of its units make a second."""
    style = facts_of(host_of(owner)).get("entry", {})
    return style.get("timeout_key", "timeout"), style.get("timeout_unit", 1)


def usual_timeout(owner: str) -> float:
    return min(float(facts_of(owner).get("adopt", {}).get("timeout", _USUAL_TIMEOUT)), MAX_TIMEOUT)


def entries_in(owner: str, path: Path, data: Any, keys: tuple[str, ...]) -> Iterator[Entry]:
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
    spoken, facts = load(entry.owner), facts_of(entry.owner).get("adopt", {})
    if entry.owner not in protocols():
        raise CrosshookError(f"hooks that were written for {spoken.name} cannot be run elsewhere")
    if not isinstance(entry.body, dict):
        raise CrosshookError("it is no table of keys")
    keys = {**(entry.group or {}), **entry.body}
    keys = {key: value for key, value in keys.items() if key not in _IGNORED and _SAYS_NOTHING.get(key, ...) != value}
    if (kind := keys.pop("type", "command")) != "command":
        raise CrosshookError(f"only {spoken.name} can run a hook of type {kind}")
    command, matcher = keys.pop("bash" if "bash" in keys else "command", None), keys.pop("matcher", None) or ""
    given = keys.pop(timeout_key(entry.owner)[0], None)
    told_to_block = [keys.pop("failClosed", False) is True, keys.pop("onFailure", None) == "block"]
    event = portable_event(spoken, entry.native)
    if event not in EVENTS or not spoken.natives(event) or entry.native in facts.get("own_events", ()):
        raise CrosshookError("other agents have no such event")
    if keys:
        raise CrosshookError(f'"{next(iter(keys))}" has no like in other agents')
    if not isinstance(command, str) or not isinstance(matcher, str) or type(given or 0) not in (int, float):
        raise CrosshookError("its command, matcher or timeout is missing or of the wrong type")
    if (entry.group is not None) != groups_hooks(entry.owner, entry.native):
        raise CrosshookError(f"it is not in the shape that {spoken.name} documents")
    if in_text.find(command):
        raise CrosshookError("its command may hold a secret")
    seconds = _seconds(entry.owner, given) if given else usual_timeout(entry.owner)
    is_shut = any(told_to_block) or (event == PRE_TOOL and facts.get("fails_shut"))
    table = {
        "command": command,
        "protocol": entry.owner,
        "events": [entry.native],
        **_matcher(spoken, entry.native, event, matcher),
        "timeout": int(seconds) if seconds.is_integer() else seconds,
        "on_error": "deny" if is_shut else "allow",
    }
    Hook.from_table(table)
    return table


def _seconds(owner: str, given: float) -> float:
    in_milliseconds = given >= facts_of(owner).get("adopt", {}).get("milliseconds_from", float("inf"))
    unit = 1000 if in_milliseconds else timeout_key(owner)[1]
    return min(given, MAX_TIMEOUT * unit) / unit


def _matcher(spoken: Dialect, native: str, event: str, matcher: str) -> dict[str, str]:
    if matcher in ("", "*", ".*") or event in (STOP, PROMPT_SUBMIT):
        return {}
    if event not in TOOL_EVENTS and native not in spoken.data["scripts"].get("matched_on", {}):
        raise CrosshookError("its matcher has no meaning in other agents")
    return {"matcher": matcher}
