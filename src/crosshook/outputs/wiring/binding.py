"""The entries in the user's home that run repos' hooks, with their own copy of the launcher."""

import json
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from crosshook.adapters.registry import Agent, agent
from crosshook.config import Scope
from crosshook.config.scope import ledger_path
from crosshook.config.tables import table_for
from crosshook.editing import Claim, OwnedFile, Plan, plan
from crosshook.outputs.wiring import entries
from crosshook.outputs.wiring.bound_list import (
    Binding,
    binding_of,
    every_binding,
    folder,
    own_binding,
    shared_location,
    trust_of,
)
from crosshook.outputs.wiring.claims import Wiring
from crosshook.outputs.wiring.command_lines import Location
from crosshook.outputs.wiring.compiling import dumped, slots_by_host
from crosshook.outputs.wiring.consenting import Consents, copies_on_disk, leading_to, without_its_hook
from crosshook.outputs.wiring.local import with_local_hooks
from crosshook.outputs.wiring.runtime_file import launcher_files
from crosshook.outputs.wiring.slots import Slot
from crosshook.runtime.engine.compiled import CompiledHook
from crosshook.runtime.engine.consent import Admission
from crosshook.runtime.engine.hooklist import BOUND_VERSION, EVERY_REPO
from crosshook.runtime.event import TOOL_EVENTS
from crosshook.runtime.launcher.bound import unheard
from crosshook.runtime.store.bindings import list_name
from crosshook.runtime.store.folders import repo_key
from crosshook.runtime.store.repos import main_checkout

ConsentFor = Callable[[CompiledHook], Iterable[str]]  # the agents in which a person now accepts this hook


class _Kept(NamedTuple):
    binding: Binding
    copies: dict[str, OwnedFile]


def bindable(wiring: Wiring) -> list[str]:
    return [] if wiring.config.scope.user else [host for host in wiring.slots if agent(host).needs_binding]


def admission(binding: Binding, agent_id: str, wiring: Wiring) -> Admission:
    """What an agent that does not itself trust the folder runs of these hooks."""
    tables = {name: table_for(wiring.config, name) for name in wiring.config.data}
    return binding.admission(agent_id, with_local_hooks(wiring).hooks, tables, wiring.config.scope.root)


def plan_binding(wiring: Wiring, hosts: Iterable[str], consent_for: ConsentFor) -> tuple[Binding | None, Plan]:
    """Binds these agents to the repo as it will be once synced; with none, takes out this checkout's own binding."""
    scope = wiring.config.scope
    kept = {each.repo: _with_its_copies(each) for each in every_binding() if each.repo != scope.root}
    binding = None
    if bound := sorted(set(hosts) & set(bindable(wiring))):
        renewed = kept[scope.root] = _renewed(wiring, bound, consent_for)
        binding, main = renewed.binding, Path(main_checkout(str(scope.root)))
        if main != scope.root:
            kept[main] = _shared(renewed, kept.get(main), main)
            if not own_binding(scope) and _serves_too(kept[main].binding, binding):
                binding = kept[main].binding
                del kept[scope.root]
    return binding, _plan_of(kept.values())


def plan_without(repos: Collection[Path]) -> Plan:
    return _plan_of([_with_its_copies(each) for each in every_binding() if each.repo not in repos])


def _plan_of(kept: Collection[_Kept]) -> Plan:
    living = [each for each in kept if not each.binding.is_orphaned]
    claims: list[Claim] = [copy for each in living for copy in each.copies.values()]
    claims += [OwnedFile(folder() / f"{each.binding.name}.json", dumped(each.binding.listed)) for each in living]
    claims += _entries([each.binding for each in living])
    if living:
        claims += [OwnedFile(folder() / name, data) for name, data in launcher_files().items()]
    return plan(claims, root=Path.home(), ledger=folder() / "ledger.json", sibling=ledger_path(Scope.home()))


def _with_its_copies(binding: Binding) -> _Kept:
    return _Kept(Binding(binding.listed), copies_on_disk(binding, binding.listed["consents"].values()))


def _renewed(wiring: Wiring, bound: list[str], consent_for: ConsentFor) -> _Kept:
    scope, listed = wiring.config.scope, json.loads(dumped(wiring.listed("bound")))
    hooks = json.loads(dumped({"hooks": with_local_hooks(wiring).hooks}))["hooks"]
    copies = folder() / list_name(str(scope.root))
    consents = Consents(scope.root, copies, hooks, listed["tables"], binding_of(scope), consent_for)
    facts = {"base": str(scope.root), "key": copies.name, "bound": bound, "trust": trust_of(bound), **wiring.sources()}
    accepted = {"consents": dict(sorted(consents.by_part.items())), "pins": dict(sorted(consents.pins.items()))}
    return _Kept(Binding(listed | facts | accepted), consents.kept)


def _shared(worktrees: _Kept, mains: _Kept | None, main: Path) -> _Kept:
    """The main checkout's binding, which serves every worktree, with the agents and consents that one of them adds."""
    theirs, key = worktrees.binding, repo_key(str(main))
    listed = mains.binding.listed if mains else theirs.listed | {"base": str(main), "key": key, "consents": {}}
    copies, pins = folder() / list_name(str(main)), theirs.listed["pins"] | listed["pins"]
    added = {
        part: without_its_hook(leading_to(consent, theirs.copies, copies))
        for part, consent in theirs.listed["consents"].items()
        if part not in listed["consents"]
        and all(pins[name] == theirs.listed["pins"][name] for name in consent["files"])
    }
    bound = sorted({*listed["bound"], *(host for host in theirs.agents if host in listed["entries"])})
    listed = listed | {"bound": bound, "trust": trust_of(bound), "consents": listed["consents"] | added, "pins": pins}
    moved = {n: worktrees.copies[n]._replace(path=copies / n) for each in added.values() for n in each["copies"]}
    return _Kept(Binding(listed), moved | (mains.copies if mains else {}))


def _serves_too(main: Binding, worktrees: Binding) -> bool:
    lacks = any(host not in main.agents or unheard(worktrees.listed, main.listed, host) for host in worktrees.agents)
    return not lacks and _accepted_in(main) == _accepted_in(worktrees)


def _accepted_in(binding: Binding) -> object:
    consents = binding.listed["consents"]
    return binding.listed["pins"], {part: (each["agents"], "hook" in each) for part, each in consents.items()}


def _entries(bindings: Sequence[Binding]) -> Iterator[Claim]:
    shared: dict[str, dict[str, Slot]] = {}
    facts = {}
    for binding in bindings:
        slots = slots_by_host(binding.listed["hooks"], "bound")
        for each in map(agent, binding.agents):
            if each.home_only:
                yield from _claims(each, slots[each.id], binding.location(each))
                continue
            facts[each.id] = {"guests": binding.listed["entries"][each.id].get("guests", {})}
            by_native = shared.setdefault(each.id, {})
            by_native |= {slot.native: _both(slot, by_native.get(slot.native, slot)) for slot in slots[each.id]}
    for host, by_native in shared.items():
        yield from _claims(agent(host), [by_native[native] for native in sorted(by_native)], shared_location())
    if shared:
        no_hooks = {"version": BOUND_VERSION, "scope": "bound", "hooks": [], "tables": {}, "hosts": {}}
        yield OwnedFile(folder() / f"{EVERY_REPO}.json", dumped({**no_hooks, "entries": dict(sorted(facts.items()))}))


def _both(one: Slot, other: Slot) -> Slot:
    """An entry that does for two repos. A matcher at an event that is no tool's lists the files to watch."""
    watched = sorted({name for slot in (one, other) for name in (slot.matcher or "").split("|")} - {""})
    return one._replace(
        shut=one.shut or other.shut,
        matcher="|".join(watched) or None,
        timeout=max(one.timeout, other.timeout),
        withholds=one.withholds or other.withholds,
    )


def _claims(each: Agent, slots: Sequence[Slot], location: Location) -> list[Claim]:
    """They hear every tool, since the hooks behind them change with a pull."""
    file = each.config_file(Scope.home())
    hearing_all = [slot._replace(matcher=None) if slot.event in TOOL_EVENTS else slot for slot in slots]
    return entries.claims(each, hearing_all, file, location, folder()) if file else []
