"""Which entries a list of compiled hooks needs: one for each agent and native event."""

from __future__ import annotations

import math
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from crosshook.runtime.dialect import Dialect
from crosshook.runtime.event import GATE_EVENTS, TOOL_EVENTS
from crosshook.wiring.agents import Agent, every_agent

CompiledHook = dict[str, Any]
MARGIN = 15  # seconds that the agent waits beyond our own deadline, for reading the payload and answering


class Slot(NamedTuple):
    agent: Agent
    native: str
    event: str
    shut: bool  # a hook here must block when it breaks
    matcher: str | None
    timeout: int  # seconds that the agent waits

    @property
    def budget(self) -> float:
        return max(self.timeout - MARGIN, self.timeout * 0.6)

    @property
    def refuses(self) -> bool:
        """The entry itself denies when the launcher gives no reply."""
        return self.shut or (self.fixed and self.event in GATE_EVENTS)

    @property
    def fixed(self) -> bool:
        """The agent ties trust to the entry's bytes, so the entry must not depend on the hooks."""
        return bool(self.agent.entry.get("fixed"))


def slots(host: Agent, hooks: Sequence[CompiledHook]) -> list[Slot]:
    found = []
    heard = {
        h["name"]: {n for event in h["events"] for n in host.dialect.natives(event)}
        for h in hooks
        if host.id in h["agents"]
    }
    for native, spec in host.dialect.events.items():
        due = [
            hook
            for hook in hooks
            if native in heard.get(hook["name"], ())
            and (not hook["tools"] or "kinds" not in spec or set(hook["tools"]) & set(spec["kinds"]))
        ]
        if due:
            shut = spec["event"] in GATE_EVENTS and any(hook["on_error"] == "deny" for hook in due)
            matchable = host.entry.get("matcher") and spec["event"] in TOOL_EVENTS and "kinds" not in spec
            matcher = _matcher(host.dialect, due) if matchable else None
            if native == host.entry.get("watch_event"):
                matcher = "|".join(dict.fromkeys(name for hook in due for name in hook.get("watch", ()))) or None
            found.append(Slot(host, native, spec["event"], shut, matcher, _timeout(host, native, due)))
    return found


def guests(host: Agent) -> list[Agent]:
    """The agents that also run this one's hook file. One that runs another guest's file is the narrower match."""
    found = [each for each in every_agent() if host.id in each.dialect.data.get("also_runs", ())]
    return sorted(found, key=lambda each: -len(each.dialect.data["also_runs"]))


def _timeout(host: Agent, native: str, due: list[CompiledHook]) -> int:
    limits = host.entry.get("max_timeout", {})
    limit = int(limits.get(native, limits.get("*", 24 * 3600)))
    looks = 2 if len(due) > 1 else 1  # after a rewrite the others look again
    return limit if host.entry.get("fixed") else min(limit, math.ceil(sum(h["timeout"] for h in due) * looks) + MARGIN)


def _matcher(dialect: Dialect, due: list[CompiledHook]) -> str | None:
    """A pattern for the tools wanted, or None for every tool. It may match more: the launcher checks again."""
    naming = dialect.data.get("mcp")
    patterns: list[str] = []
    for hook in due:
        kinds = set(hook["tools"])
        if not kinds or "other" in kinds:
            return None
        for tool, spec in dialect.tools.items():
            wanted = kinds & {spec["kind"], spec.get("also")} or ("patch" in spec and "write" in kinds)
            if wanted and (hook["listings"] or not spec.get("names_only")):
                patterns.append(re.escape(tool))
        if "mcp" in kinds and naming:
            patterns.append(f"{naming['prefix']}.*" if naming["prefix"] else f".*{naming['separator']}.*")
    return f"^({'|'.join(dict.fromkeys(patterns))})$" if patterns else None
