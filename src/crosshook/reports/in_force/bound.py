"""What an agent that needs a binding lacks on this machine."""

import os
from collections.abc import Iterator
from pathlib import Path

from crosshook import __version__
from crosshook.adapters.registry import Agent
from crosshook.config import Scope
from crosshook.config.scope import last_compiled
from crosshook.editing import read_bytes, read_data, value_at
from crosshook.outputs.sync import SyncResult
from crosshook.outputs.sync.binding import hindrance
from crosshook.outputs.wiring.binding import admission
from crosshook.outputs.wiring.bound_list import Binding, folder
from crosshook.outputs.wiring.command_lines import BOUND_TAG, WORKTREE_MARK
from crosshook.outputs.wiring.entries import commands_in
from crosshook.outputs.wiring.hook_file import faults
from crosshook.reports.in_force.places import SKIPPED_BELOW, Effect, Obstacle
from crosshook.runtime.engine.compiled import CompiledHook
from crosshook.runtime.engine.consent import named
from crosshook.runtime.engine.folder_trust import is_trusted
from crosshook.runtime.event import GATE_EVENTS
from crosshook.runtime.store.bindings import is_ci, refusal_file

_CONSENT = "run crosshook sync --bind"


def how_to_bind(scope: Scope, *, found: bool = True) -> str:
    """`found` says whether the agent is bound or installed, and so whether a plain sync would take it up."""
    by_itself = found and not is_ci() and not os.path.exists(refusal_file(str(scope.root)))
    return "run crosshook sync" if by_itself else _CONSENT


def without_its_entry(each: Agent) -> Effect:
    return "off" if each.home_only else "root only"


def obstacles(synced: SyncResult, each: Agent, natives: list[str], *, in_subfolder: bool) -> Iterator[Obstacle]:
    scope, binding, file = synced.config.scope, synced.binding, each.config_file(Scope.home())
    if not (binding and file and each.id in binding.agents):
        fix = how_to_bind(scope, found=each.is_installed())
        why = hindrance(each) if each.is_installed() else None
        fix = f"{why.rstrip('.')}; then {fix}" if why else fix
        if file and _has_lost_its_launcher(file.path):
            what = f"{Scope.home().shown(folder())} is gone, so the entries that were bound deny every call"
            yield Obstacle("off", what, f"in each repo that was bound, {fix}")
        elif each.home_only:
            yield Obstacle("unbound", "not bound on this machine", fix)
        elif each.is_installed() or (in_subfolder and each.id in synced.wiring.named):
            yield Obstacle("root only", SKIPPED_BELOW, fix)
        return
    for fault in faults(each, scope, file, natives):
        yield from [Obstacle(without_its_entry(each), fault.what, fault.fix)] * fault.costs_our_hooks
    follows = not binding.migrated and last_compiled(scope).get("release", __version__) == __version__
    if not follows and binding.listed["source"] != synced.wiring.sources()["source"]:
        what = "crosshook.toml has changed since this repo was bound, so its bound entry runs the earlier hooks"
        yield Obstacle("bound earlier", what, how_to_bind(scope))
    if binding.repo != scope.root and not _covers_worktrees(binding, each, natives):
        what = "its bound entry is from 0.1.0, and covers no worktree"
        yield Obstacle(without_its_entry(each), what, f"{_CONSENT} here")
    yield from for_want_of_consent(synced, each, in_subfolder=in_subfolder)


def _has_lost_its_launcher(file: Path) -> bool:
    return not (folder() / "hook.sh").exists() and BOUND_TAG.encode() in (read_bytes(file) or b"")


def for_want_of_consent(synced: SyncResult, each: Agent, *, in_subfolder: bool) -> Iterator[Obstacle]:
    binding, root = synced.binding, str(synced.config.scope.root)
    if not binding or (each.root_only and not binding.migrated and is_trusted(each.id, root, each.trust_files())):
        return
    admitted = admission(binding, each.id, synced.wiring)
    where, way = ("in a subfolder, ", "trust the folder, or ") if each.root_only else ("", "")
    for file in dict.fromkeys(admitted.behind.values()):
        what = f"{file} has changed since you accepted it, so {where}it runs the earlier hooks"
        yield Obstacle("bound earlier", what, f"{way}review the change and {_CONSENT}")
    if admitted.waiting:
        is_open = any(map(_is_a_gate, admitted.waiting)) and (in_subfolder or each.home_only)
        what = f"{where}this waits for your consent: {', '.join(dict.fromkeys(map(named, admitted.waiting)))}"
        yield Obstacle("waits" if is_open else "waits in part", what, f"{way}review it and {_CONSENT}")


def _is_a_gate(hook: CompiledHook) -> bool:
    """A rule that waits only approves, rewrites or runs a command."""
    judges = hook.get("judges", True) and hook.get("builtin") != "rules" and "mode" not in hook
    return judges and not set(hook["events"]).isdisjoint(GATE_EVENTS)


def _covers_worktrees(binding: Binding, each: Agent, natives: list[str]) -> bool:
    """Whether the main checkout's bound entries start the launcher in a worktree."""
    file, location = each.config_file(Scope.home()), binding.location(each)
    if each.dialect.data.get("runs_hooks_elsewhere") or not (location.only_in and file and natives):
        return True
    held = value_at(read_data(file.path), each.list_keys(file.keys, natives[0]))
    return all(WORKTREE_MARK in one.command for one in commands_in(held) if location.tag in one.command)
