"""Decides what a sync does to this repo's bound entries."""

import os
from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

from crosshook.adapters.registry import Agent, agent
from crosshook.config import Scope
from crosshook.editing import Change, Plan, read_bytes, read_data
from crosshook.outputs.wiring.binding import bindable, plan_binding, plan_without
from crosshook.outputs.wiring.bound_list import Binding, binding_of, every_binding
from crosshook.outputs.wiring.claims import Wiring
from crosshook.outputs.wiring.hook_file import refuse_a_slip
from crosshook.runtime.engine.compiled import CompiledHook
from crosshook.runtime.engine.consent import EVERY_AGENT
from crosshook.runtime.errors import CrosshookError
from crosshook.runtime.launcher.bound import has_policy
from crosshook.runtime.store.bindings import is_ci, refusal_file
from crosshook.runtime.store.repos import main_checkout
from crosshook.runtime.store.worktrees import checkouts

_REFUSAL = b"crosshook leaves the home folder alone for this clone. To end that: crosshook sync --bind\n"


class Cover(NamedTuple):
    """What a command asks of the binding, beyond covering the agents that are on this machine."""

    agents: Collection[str] = ()  # named by the person, so bound even if they are not installed
    hooks: Collection[str] = ()  # the person consents to these, by name
    consenting: Collection[str] = ()  # and to all hooks in these agents
    grows: bool = True  # if not, no further agent is bound
    refused: bool = False  # --no-bind


class Rebinding(NamedTuple):
    binding: Binding | None  # as it ends up
    plans: list[Plan]
    notes: list[str]
    optional: bool = False  # nobody asked for it by name, so the project is synced even if this fails


def as_it_is(scope: Scope, *notes: str) -> Rebinding:
    return Rebinding(binding_of(scope), [], list(notes))


def rebind(wiring: Wiring, cover: Cover, bind: bool | Collection[str], unbind: set[str], *, edited: bool) -> Rebinding:
    """`bind` is the person's own word, which outranks an earlier `--no-bind` and CI."""
    scope = wiring.config.scope
    old, needing = binding_of(scope), set(bindable(wiring))
    kept = (set(old.agents if old else ()) - unbind) & needing
    if old and wiring.config.raw is None and not (edited or unbind):
        return _without_a_policy(scope, asked=bool(bind))
    if old and not kept and (unbind or edited) and not (needing - unbind):
        return _taken_out(scope, everywhere=bool(unbind) and cover.refused)
    refused = cover.refused or is_ci() or os.path.exists(refusal_file(str(scope.root)))
    if refused and not bind:
        if old and (unbind or (edited and not kept)):
            return _planned(wiring, kept, cover)
        stay = "The entries that were bound earlier stay. To take them out: crosshook sync --unbind"
        return as_it_is(scope, *[stay] * bool(old and cover.refused))
    if bind:
        named = _worth_binding(wiring, needing) if bind is True else set(bind)
        cover = cover._replace(agents={*cover.agents, *named}, consenting=[EVERY_AGENT] if bind is True else named)
    asked = set(cover.agents) & needing
    found = [agent(host) for host in sorted(needing - kept - asked - unbind) if cover.grows]
    hindered = {each.id: hindrance(each) for each in found if each.is_installed()}
    agents = kept | asked | {name for name, why in hindered.items() if why is None}
    notes = [f"{name} could not be bound: {why}" for name, why in hindered.items() if why]
    if not (agents or old or any(each.is_orphaned for each in every_binding())):
        return as_it_is(scope, *notes)
    try:
        return _planned(wiring, agents, cover)._replace(notes=notes, optional=not asked)
    except CrosshookError as error:
        if asked or bind:
            raise
        return as_it_is(scope, *notes, left_alone(error))


def _without_a_policy(scope: Scope, *, asked: bool) -> Rebinding:
    main = main_checkout(str(scope.root))
    if main != str(scope.root) and has_policy(main):
        return as_it_is(scope, gets_the_policy_of(main))
    if other := next(filter(has_policy, checkouts(str(scope.root))[1:]), None):
        way_out = "To take them out there too: crosshook sync --unbind"
        return as_it_is(scope, f"The bound entries stand down here. They stay, since {other} has a policy. {way_out}")
    if asked:
        return _taken_out(scope, everywhere=True)
    return as_it_is(scope, "This repo's bound entries stand down. To take them out: crosshook sync --bind")


def gets_the_policy_of(main: str) -> str:
    return f"This worktree has no crosshook.toml, so bound agents get the policy of {main}."


def _taken_out(scope: Scope, *, everywhere: bool) -> Rebinding:
    """What is done in a worktree leaves the binding of a main checkout that still has a policy."""
    main = main_checkout(str(scope.root))
    if everywhere or main == str(scope.root) or not has_policy(main):
        repos = [each.repo for each in every_binding() if main_checkout(str(each.repo)) == main]
        return Rebinding(None, [plan_without(repos)], [])
    return Rebinding(None, [plan_without([scope.root])], [])


def left_alone(error: CrosshookError) -> str:
    return f"The bound entries in your home were left as they are: {error}"


def remembered(scope: Scope, cover: Cover, bind: bool | Collection[str]) -> list[Change]:
    path = Path(refusal_file(str(scope.root)))
    before = read_bytes(path)
    after = _REFUSAL if cover.refused else None if bind is True else before
    return [Change(path, before, after)] if before != after and not scope.user else []


def _planned(wiring: Wiring, agents: set[str], cover: Cover) -> Rebinding:
    def consent_for(hook: CompiledHook) -> Collection[str]:
        return [EVERY_AGENT] if hook["name"] in cover.hooks else cover.consenting

    binding, planned = plan_binding(wiring, agents, consent_for)
    return Rebinding(binding, [planned], [])


def _worth_binding(wiring: Wiring, needing: set[str]) -> set[str]:
    """`all` is no reason to make a home for an absent agent, unless none is here yet, as while an image is built."""
    installed = {host for host in needing if agent(host).is_installed()}
    return (needing & wiring.named) | (installed or {host for host in needing if agent(host).root_only})


def hindrance(each: Agent) -> str | None:
    """Why its file in the home cannot take our entries."""
    file = each.config_file(Scope.home())
    if file is None or "template" in each.entry:
        return None
    try:
        read_data(file.path)
        refuse_a_slip(each, file.path)
    except CrosshookError as error:
        return str(error)
    is_locked = file.path.exists() and not os.access(file.path, os.W_OK)
    return f"{Scope.home().shown(file.path)} is read-only." if is_locked else None
