"""Keeps the project's files as they were before each call, and applies `on_change`. It blocks nothing when it fails.

reach     what a call may change
watching  opens and closes calls in the journal
policy    judges what they really changed
"""

from __future__ import annotations

import os

from crosshook.runtime.decision import Decision
from crosshook.runtime.undo import places
from crosshook.runtime.values import FileChange

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from crosshook.runtime.builtins.undo.watching import Watch
    from crosshook.runtime.engine.builtin import HookSetup
    from crosshook.runtime.engine.compiled import CompiledHook
    from crosshook.runtime.engine.trace import Trace
    from crosshook.runtime.event import Event

EVENTS = (
    "prompt_submit", "pre_tool", "permission_request", "notification", "post_tool", "tool_failure", "stop",
    "session_end",
)  # fmt: skip
ON_ERROR = "allow"
LISTINGS = False
TABLE = "undo"
TIMEOUT = 60


def observe(event: Event, setup: HookSetup) -> list[FileChange]:
    """Before any hook runs: ends the calls that are over. A trial changes nothing, so it is taken at its word."""
    setup.memo.update(notices=[], for_the_model=None, changes=[])
    if setup.trial:
        written = (each.resolved(event.cwd) for each in event.files if each.action != "read")
        return list(written) if event.event in ("post_tool", "tool_failure") else []
    is_waiting = os.path.exists(os.path.join(places.folder_of(setup.root), places.WAITING))
    if is_waiting or event.event in ("prompt_submit", "stop", "session_end") or _ends_a_writer(event, setup):
        _with_the_store(event, setup, lambda watch: watch.observe())
    changes: list[FileChange] = setup.memo["changes"]
    return changes


def _ends_a_writer(event: Event, setup: HookSetup) -> bool:
    """Its call may have been closed already: by a person's question, or by the same hook in another layer."""
    if event.event not in ("post_tool", "tool_failure"):
        return False
    from crosshook.runtime.builtins.undo.reach import Reach

    return Reach(event, setup.root).may_write


def handle(event: Event, setup: HookSetup) -> Decision | None:
    said: Decision | None = setup.memo.get("for_the_model")
    return said


def record(trace: Trace, setup: HookSetup) -> None:
    """Opens a call that is let through. After one, what other hooks have changed joins its step."""
    event = trace.event
    is_let_through = event.event == "pre_tool" and trace.decision.outcome != "deny"
    if is_let_through and setup.trial:
        from crosshook.runtime.builtins.rules.remembering import note_a_trials_changes

        note_a_trials_changes(event, setup)
    elif is_let_through:
        from crosshook.runtime.builtins.undo.reach import Reach

        if (reach := Reach(event, setup.root, rewritten=trace.decision.updated_input is not None)).may_write:
            _with_the_store(event, setup, lambda watch: watch.begin(reach, trace))
    elif "ended" in setup.memo and any(
        "builtin" not in hook or "post_tool" in hook["name"] for hook in _ran(trace, setup)
    ):
        _with_the_store(event, setup, lambda watch: watch.amend())
    trace.notices += setup.memo.pop("notices", [])


def _ran(trace: Trace, setup: HookSetup) -> list[CompiledHook]:
    names = {run.name for run in trace.runs}
    return [hook for hook, _ in setup.wired(others=False) if hook["name"] in names]


def _with_the_store(event: Event, setup: HookSetup, work: Callable[[Watch], None]) -> None:
    marker = os.path.join(places.folder_of(setup.root), places.FAULT)
    fault = places.unfit(setup.root)
    if not fault:
        try:
            from crosshook.runtime.builtins.undo.watching import Watch
            from crosshook.runtime.undo.store import Store

            with Store(setup.root) as store:
                work(Watch(store, event, setup))
        except (OSError, ImportError) as error:
            fault = getattr(error, "strerror", None) or str(error)
    _note(marker, fault, event, setup)


def _note(marker: str, fault: str | None, event: Event, setup: HookSetup) -> None:
    """The person hears of a fault once a session, and `status` tells of it until a snapshot works."""
    try:
        if fault:
            with open(marker, "w", encoding="utf-8", errors="replace") as file:
                file.write(fault)
        else:
            os.unlink(marker)
    except OSError:
        pass
    if not fault:
        return
    from crosshook.runtime.store.sessions import Tally

    if not (told := Tally(setup.root, "undo", event.session_id, fault)).count():
        told.add()
        setup.memo.setdefault("notices", []).append(f"crosshook: undo is keeping nothing: {fault}.")
