"""The entries in the user's home that run repos' hooks, with their own copy of the launcher."""

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path

from crosshook.adapters.registry import Agent, agent
from crosshook.config import Scope
from crosshook.config.tables import table_for
from crosshook.editing import Claim, OwnedFile, Plan, plan
from crosshook.outputs.wiring import entries
from crosshook.outputs.wiring.bound_list import Binding, binding_of, folder, shared_location, trust_of
from crosshook.outputs.wiring.claims import Wiring
from crosshook.outputs.wiring.command_lines import Location
from crosshook.outputs.wiring.compiling import dumped, slots_by_host
from crosshook.outputs.wiring.consenting import Consents, copies_on_disk
from crosshook.outputs.wiring.local import with_local_hooks
from crosshook.outputs.wiring.runtime_file import launcher_files
from crosshook.outputs.wiring.slots import Slot
from crosshook.runtime.engine.compiled import CompiledHook
from crosshook.runtime.engine.consent import Admission
from crosshook.runtime.engine.hooklist import BOUND_VERSION, EVERY_REPO
from crosshook.runtime.event import TOOL_EVENTS
from crosshook.runtime.store.bindings import list_name
from crosshook.runtime.store.folders import repo_key

ConsentFor = Callable[[CompiledHook], Iterable[str]]  # the agents in which a person now accepts this hook


def bindable(wiring: Wiring) -> list[str]:
    return [] if wiring.config.scope.user else [host for host in wiring.slots if agent(host).needs_binding]


def admission(binding: Binding, agent_id: str, wiring: Wiring) -> Admission:
    """What an agent that does not itself trust the folder runs of these hooks."""
    tables = {name: table_for(wiring.config, name) for name in wiring.config.data}
    return binding.admission(agent_id, with_local_hooks(wiring).hooks, tables, wiring.config.scope.root)


def plan_binding(wiring: Wiring, hosts: Iterable[str], consent_for: ConsentFor) -> tuple[Binding | None, Plan]:
    """Binds these agents to the repo as it will be once synced; with none, takes its binding out."""
    key = repo_key(str(wiring.config.scope.root))
    others = filter(None, (Binding.read(path) for path in sorted(folder().glob("repos/*.json")) if path.stem != key))
    # A repo that was moved or deleted is let go; one on a disk that is not mounted is not.
    bindings = [Binding(each.listed) for each in others if each.repo.exists() or not each.repo.parent.exists()]
    claims: list[Claim] = [
        copy for each in bindings for copy in copies_on_disk(each, each.listed["consents"].values()).values()
    ]
    binding = None
    if bound := sorted(set(hosts) & set(bindable(wiring))):
        binding, copies = _renewed(wiring, bound, consent_for)
        bindings.append(binding)
        claims += copies
    claims += [OwnedFile(folder() / f"{each.name}.json", dumped(each.listed)) for each in bindings]
    claims += _entries(bindings)
    if bindings:
        claims += [OwnedFile(folder() / name, data) for name, data in launcher_files().items()]
    return binding, plan(claims, root=Path.home(), ledger=folder() / "ledger.json")


def _renewed(wiring: Wiring, bound: list[str], consent_for: ConsentFor) -> tuple[Binding, list[OwnedFile]]:
    scope, listed = wiring.config.scope, json.loads(dumped(wiring.listed("bound")))
    hooks = json.loads(dumped({"hooks": with_local_hooks(wiring).hooks}))["hooks"]
    copies = folder() / list_name(str(scope.root))
    consents = Consents(scope.root, copies, hooks, listed["tables"], binding_of(scope), consent_for)
    facts = {"base": str(scope.root), "key": copies.name, "bound": bound, "trust": trust_of(bound), **wiring.sources()}
    accepted = {"consents": dict(sorted(consents.by_part.items())), "pins": dict(sorted(consents.pins.items()))}
    return Binding(listed | facts | accepted), list(consents.kept.values())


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
