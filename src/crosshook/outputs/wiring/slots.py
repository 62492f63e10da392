"""Which entries a list of compiled hooks needs: one for each agent and native event."""

import json
import math
import re
from collections.abc import Sequence
from typing import NamedTuple

from crosshook.adapters.registry import Agent, every_agent
from crosshook.runtime.codec.dialect import Dialect
from crosshook.runtime.codec.kinds import possible_kinds
from crosshook.runtime.engine.compiled import CompiledHook as CompiledHook
from crosshook.runtime.engine.compiled import ListScope
from crosshook.runtime.engine.hooklist import LEAST_SHARE, MARGIN
from crosshook.runtime.engine.own_entries import in_a_subfolder
from crosshook.runtime.event import (
    GATE_EVENTS,
    PERMISSION_REQUEST,
    PRE_TOOL,
    PROMPT_SUBMIT,
    SESSION_START,
    STOP,
    TOOL_EVENTS,
)
from crosshook.runtime.launcher.users_hooks import SECONDS

_BUILT_INS_THAT_ASK = ("guard", "rules", "permissions", "tdd")
_LAUNCHERS_OWN = ":answers"
_BOUND_SECONDS = 600  # the hooks behind a bound entry change with a pull, and each keeps to its own timeout


class Slot(NamedTuple):
    agent: Agent
    native: str
    event: str
    shut: bool  # a hook here must block when it breaks
    matcher: str | None
    timeout: int  # seconds that the agent waits
    judged: bool = True  # False if no hook runs here: it hears a person's answer, or hands something on
    withholds: bool = False  # if a hook here breaks, the model must not get the tool's output

    @property
    def budget(self) -> float:
        return max(self.timeout - MARGIN, self.timeout * LEAST_SHARE)

    @property
    def refuses(self) -> bool:
        """The entry itself denies when the launcher gives no reply."""
        return self.shut or (self.fixed and self.event in GATE_EVENTS)

    @property
    def fixed(self) -> bool:
        """The agent ties trust to the entry's bytes, so the entry must not depend on the hooks."""
        return bool(self.agent.entry.get("fixed"))


def slots(host: Agent, hooks: Sequence[CompiledHook], scope: ListScope = "user") -> list[Slot]:
    found = []
    hooks = [in_a_subfolder(hook, host.id) if scope == "bound" else hook for hook in hooks]
    hooks = [*hooks, *_for_a_persons_answer(host, hooks)]
    hooks += _for_imported_hooks(host, hooks)
    hooks += _for_the_users_hooks(host, hooks) if scope == "project" else []
    heard = [
        (h, {n for event in h["events"] for n in host.dialect.natives(event)}) for h in hooks if host.id in h["agents"]
    ]
    for native, spec in host.dialect.events.items():
        due = [
            hook
            for hook, natives in heard
            if native in natives
            and (not hook["tools"] or "kinds" not in spec or set(hook["tools"]) & set(spec["kinds"]))
        ]
        if due and ("follows" not in spec or any(h.get("judges", True) and "mode" not in h for h in due)):
            shut = spec["event"] in GATE_EVENTS and any(
                hook["on_error"] == "deny" and "mode" not in hook for hook in due
            )
            matchable = host.entry.get("matcher") and spec["event"] in TOOL_EVENTS and "kinds" not in spec
            matcher = _matcher(host.dialect, due) if matchable else None
            if native == host.entry.get("watch_event"):
                matcher = "|".join(dict.fromkeys(name for hook in due for name in hook.get("watch", ()))) or None
            judged = "follows" not in spec and any(hook["name"] != _LAUNCHERS_OWN for hook in due)
            withholds = spec["event"] != PRE_TOOL and any(hook.get("withholds") and "mode" not in hook for hook in due)
            timeout = _timeout(host, native, due, _BOUND_SECONDS if scope == "bound" else 0)
            found.append(Slot(host, native, spec["event"], shut, matcher, timeout, judged, withholds))
    return found


def _for_a_persons_answer(host: Agent, hooks: Sequence[CompiledHook]) -> list[CompiledHook]:
    """What the launcher itself must hear of, wherever a hook may ask or approve. These are in no hook list.

    It needs the calls by which an agent could allow itself, the prompt that says `allow ID`, and on some agents the
    moment at which an approval is taken.
    """
    spoken = host.dialect.data
    gates = [h for h in hooks if host.id in h["agents"] and PRE_TOOL in h["events"] and "mode" not in h]
    asking = [hook for hook in gates if hook.get("builtin", "guard") in _BUILT_INS_THAT_ASK]
    vouching = any("builtin" not in hook or '"approve"' in json.dumps(hook.get("table"), default=str) for hook in gates)
    if not asking:
        return []
    events = [PRE_TOOL, PROMPT_SUBMIT] if "replies_unless" in spoken else [PRE_TOOL]
    events += [PERMISSION_REQUEST] if vouching and spoken.get("vouches_when_asking") else []
    common: CompiledHook = {**asking[0], "on_error": "allow", "timeout": 0, "listings": False}
    return [{**common, "name": _LAUNCHERS_OWN, "events": events, "tools": ["shell", "write", "edit", "mcp"]}]


def _for_imported_hooks(host: Agent, hooks: Sequence[CompiledHook]) -> list[CompiledHook]:
    """The launcher hears of a start, which loads a returned entry, and of the work between a stop hook's refusals."""
    own = [hook for hook in hooks if host.id in hook["agents"] and "protocol" in hook]
    returned = [each for hook in own if (each := hook.get("imported")) and each["returned"]]
    events = [SESSION_START] * any(each["owner"] == host.id for each in returned)
    events += [PRE_TOOL] * any(STOP in hook["events"] and host.dialect.honours(STOP, "deny") for hook in own)
    if not events:
        return []
    common: CompiledHook = {**own[0], "on_error": "allow", "timeout": 0, "listings": False}
    return [{**common, "name": _LAUNCHERS_OWN, "events": events, "tools": ["shell", "write", "edit"]}]


def _for_the_users_hooks(host: Agent, hooks: Sequence[CompiledHook]) -> list[CompiledHook]:
    """Where a project's file hides the user's, it has an entry at every event, and hands each call on."""
    own = [hook for hook in hooks if host.id in hook["agents"] and any(map(host.dialect.natives, hook["events"]))]
    if not (own and "hides" in host.dialect.data):
        return []
    events = [spec["event"] for spec in host.dialect.events.values()]
    return [{**own[0], "name": _LAUNCHERS_OWN, "events": events, "tools": [], "on_error": "allow", "timeout": SECONDS}]


def guests(host: Agent) -> list[Agent]:
    """The agents that also run this one's hook file. One that runs another guest's file is the narrower match."""
    found = [each for each in every_agent() if host.id in each.dialect.data.get("also_runs", ())]
    return sorted(found, key=lambda each: -len(each.dialect.data["also_runs"]))


def _timeout(host: Agent, native: str, due: list[CompiledHook], least: int) -> int:
    limits = host.entry.get("max_timeout", {})
    limit = int(limits.get(native, limits.get("*", 24 * 3600)))
    rounds = 2 if sum(hook["name"] != _LAUNCHERS_OWN for hook in due) > 1 else 1  # after a rewrite the others run again
    needed = math.ceil(sum(hook["timeout"] for hook in due) * rounds) + MARGIN
    return limit if host.entry.get("fixed") else min(limit, max(needed, least))


def _matcher(dialect: Dialect, due: list[CompiledHook]) -> str | None:
    """A pattern for the tools wanted, or None for every tool. It may match more: the launcher checks again."""
    naming = dialect.data.get("mcp")
    patterns: list[str] = []
    for hook in due:
        kinds = set(hook["tools"])
        if not kinds or "other" in kinds:
            return None
        for tool, spec in dialect.tools.items():
            if kinds & possible_kinds(spec, listings=hook["listings"]):
                patterns.append(re.escape(tool))
        if hook["name"] == _LAUNCHERS_OWN:
            patterns += map(re.escape, dialect.data.get("prompting_tools", ()))
        if "mcp" in kinds and naming:
            patterns.append(f"{naming['prefix']}.*" if naming["prefix"] else f".*{naming['separator']}.*")
    return f"^({'|'.join(dict.fromkeys(patterns))})$" if patterns else None
