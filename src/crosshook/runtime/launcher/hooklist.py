"""The compiled hook list, and which of its hooks one call is for."""

from __future__ import annotations

import os

from crosshook.runtime import dialect, fastjson, state
from crosshook.runtime.call import Call
from crosshook.runtime.event import GATE_EVENTS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    Hook = dict[str, Any]

VERSION = 1
NESTED = "CROSSHOOK_NESTED"  # set for whatever a handler starts
POLICY = "CROSSHOOK_POLICY"  # in a bundle: the folder that holds the handlers' own files


class HookList:
    def __init__(self, folder: str, name: str) -> None:
        self.data: dict[str, Any] = fastjson.load_file(os.path.join(folder, f"{name}.json"))
        if self.data["version"] != VERSION:
            raise ValueError("the hook list is from another release")
        self.scope: str = self.data["scope"]
        self.base: str = self.data.get("base") or os.path.dirname(folder)
        self.hooks: list[Hook] = self.data["hooks"]

    def call(self, entry: str, native: str, payload: dict[str, Any]) -> Call:
        """The call as its true sender means it: some agents also run another's hook file."""
        host = spoken = dialect.load(entry)
        for guest, marks in self.data["entries"].get(entry, {}).get("guests", {}).items():
            if any(dialect.fits(mark, payload, os.environ) for mark in marks):
                spoken = dialect.load(guest)
                break
        # The entry's event wins over a payload that names none, or another: the agent reads the reply by the entry.
        event = host.spec(native)["event"]
        named = spoken.native_event(payload)
        if spoken.spec(named)["event"] != event:
            named = native if spoken is host else next(iter(spoken.natives(event)), named)
        call = Call(spoken, payload, named)
        return call if call.text("cwd") else call.knowing(cwd=self._working_folder(spoken))

    def _working_folder(self, spoken: dialect.Dialect) -> str | None:
        given = os.environ.get(spoken.data.get("project_variable", ""))
        if spoken.data.get("runs_hooks_elsewhere"):
            return given or (self.base if self.scope == "project" else None)
        return given or os.getcwd()

    def due(self, entry: str, call: Call, *, readable: bool) -> list[Hook]:
        own = self.data["hosts"].get(call.dialect.agent, call.dialect.agent)
        events = {call.event_name}
        if not readable:
            events.add(call.spec["event"])
        hooks = [
            hook
            for hook in self.hooks
            if (entry in hook["agents"] or own in hook["agents"])
            and events.intersection(hook["events"])
            and (not readable or not hook["tools"] or call.is_one_of(hook["tools"], listings=hook["listings"]))
        ]
        if own != entry and self.has_entry(own, call.event_name):
            hooks = [hook for hook in hooks if own not in hook["agents"]]
        if NESTED in os.environ and call.event_name not in GATE_EVENTS:
            return []  # an agent started by a stop hook would start another, for ever
        return hooks

    def has_entry(self, agent: str, event: str) -> bool:
        """Whether that agent's own file really holds our entry. In doubt the answer is no, and hooks run twice."""
        entry = self.data["entries"].get(agent, {})
        tag = entry.get("tags", {}).get(event)
        try:
            with open(os.path.join(self.base, entry["file"]), "rb") as file:
                return tag is not None and tag.encode() in file.read()
        except (OSError, KeyError):
            return False

    def budget(self, entry: str, native: str) -> float:
        """Seconds for all hooks together, which is less than the agent waits."""
        return float(self.data["entries"].get(entry, {}).get("budgets", {}).get(native, 10))

    def is_stale(self) -> bool:
        if "source" not in self.data:
            return False
        try:
            with open(os.path.join(self.base, "crosshook.toml"), "rb") as file:
                return bool(state.source_checksum(file.read()) != self.data["source"])
        except OSError:
            return True


def is_gate(hook: Hook, call: Call) -> bool:
    return hook["on_error"] == "deny" and call.event_name in GATE_EVENTS
