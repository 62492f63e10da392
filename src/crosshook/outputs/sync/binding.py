"""Decides what a sync does to this repo's bound entries."""

from collections.abc import Iterable
from typing import NamedTuple

from crosshook.config import Config
from crosshook.config.scope import last_compiled
from crosshook.editing import Plan
from crosshook.outputs.wiring import binding as bindings
from crosshook.outputs.wiring.claims import Wiring
from crosshook.runtime.checksum import source_checksum


class BindRequest(NamedTuple):
    bind: bool | Iterable[str]  # True for every agent that needs it
    unbind: set[str]
    edited: bool  # this very command changes crosshook.toml


class Rebinding(NamedTuple):
    bound: list[str]  # the agents that end up bound
    plans: list[Plan]
    notes: list[str]
    behind: bool = False  # they run the hooks as those were


def rebind(wiring: Wiring, before: Config, request: BindRequest, project: Plan) -> Rebinding:
    """Nothing that was pulled is ever pinned unasked."""
    old = bindings.own_binding(before.scope)
    needing = set() if before.scope.user else set(bindings.bindable(wiring))
    asked = needing if request.bind is True else set(request.bind or ()) & needing
    if old is None:
        shared = bindings.binding_of(before.scope)  # in a worktree, the main checkout's
        served = set(shared.agents if shared else ()) & needing
        if asked:
            return Rebinding(sorted(asked | served), [bindings.plan_binding(wiring, asked | served)], [])
        changed = shared and shared.changed_file(before.scope.root)
        return _left_as_it_is(served, behind=bool(changed) or wiring.config.raw != before.raw)
    kept = (set(old.agents) - request.unbind) & needing
    current = old.changed_file() is None
    reviewed = bool(asked) or request.bind is True
    nothing_left_to_pin = request.edited and not kept
    recompiling = any(change.path.is_relative_to(before.scope.folder) for change in project.changes)
    only_own_change = (request.edited or recompiling) and current and _was_in_sync(before)
    if reviewed or nothing_left_to_pin or only_own_change:
        return Rebinding(sorted(asked | kept), [bindings.plan_binding(wiring, asked | kept)], [])
    if wiring.config.raw is None:
        return Rebinding([], [], ["This repo's bound entries stand down. To take them out: crosshook sync --bind"])
    # A binding of 0.1.0 pins the compiled hooks and not crosshook.toml, so it is current until they are written.
    behind = not current or wiring.config.raw != before.raw or (recompiling and not _was_in_sync(before))
    return _left_as_it_is(kept or set(old.agents), behind=behind)


def _left_as_it_is(agents: set[str], *, behind: bool) -> Rebinding:
    note = (
        f"The bound entries for {', '.join(sorted(agents))} go on with the hooks as they were last bound. "
        "Review the change, then run: crosshook sync --bind"
    )
    return Rebinding(sorted(agents), [], [note] if behind and agents else [], behind and bool(agents))


def _was_in_sync(config: Config) -> bool:
    return last_compiled(config.scope).get("source") == source_checksum(config.raw or b"")
