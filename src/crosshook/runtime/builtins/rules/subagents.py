"""A subagent with a session of its own shares the memory of the session that it works for."""

from __future__ import annotations

import time

from crosshook.runtime.codec import dialect
from crosshook.runtime.event import PRE_TOOL
from crosshook.runtime.store.memory import Memory

TYPE_CHECKING = False
if TYPE_CHECKING:
    from crosshook.runtime.engine.builtin import HookSetup
    from crosshook.runtime.event import Event

_WORKS_FOR, _SUBAGENTS, _DELEGATIONS = "rules works for", "rules subagents", "rules delegations"
_STARTS_WITHIN = 120  # seconds from the call that asks for it


def main_session(event: Event, setup: HookSetup) -> str | None:
    own = event.session_id
    known = Memory(setup.root, event.agent, own).texts(_WORKS_FOR)
    if known or own is None:
        return known[0] if known else None
    parent = setup.session or (_delegating_session(event, setup) if _delegating_tools(event) else None)
    return next(iter(Memory(setup.root, event.agent, parent).texts(_WORKS_FOR)), parent) if parent else own


def sessions_of(event: Event, setup: HookSetup) -> set[str]:
    """The main one, and its subagents'."""
    main = main_session(event, setup)
    return {main or event.agent, *Memory(setup.root, event.agent, main).texts(_SUBAGENTS)}


def note_the_session(event: Event, setup: HookSetup) -> None:
    main, own = main_session(event, setup), event.session_id
    if main is None or own is None:
        return
    if main != own or _delegating_tools(event):
        Memory(setup.root, event.agent, own).note(_WORKS_FOR, main)
    if main != own:
        Memory(setup.root, event.agent, main).note(_SUBAGENTS, own)
    if event.event == PRE_TOOL and event.tool in _delegating_tools(event):
        every_session = Memory(setup.root, event.agent, _DELEGATIONS)
        every_session.texts(_DELEGATIONS, forget=True)
        every_session.note(_DELEGATIONS, f"{time.time()} {main}")


def _delegating_tools(event: Event) -> list[str]:
    spoken = dialect.find(event.agent)
    return spoken.data.get("starts_unlinked_sessions", []) if spoken else []


def _delegating_session(event: Event, setup: HookSetup) -> str | None:
    """Where the agent does not say whose a subagent is: the session that has just asked for one."""
    asked = (text.partition(" ") for text in Memory(setup.root, event.agent, _DELEGATIONS).texts(_DELEGATIONS))
    return next((session for at, _, session in asked if session and time.time() - float(at) < _STARTS_WITHIN), None)
