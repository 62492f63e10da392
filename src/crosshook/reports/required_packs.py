"""Whether a required pack holds in every clone. Only what the repo commits counts, so CI gives the same answer."""

from collections.abc import Iterable, Iterator, Sequence

from crosshook.adapters.registry import Agent, select
from crosshook.config import Config, Layer, resolve
from crosshook.config.pack_pins import Pin, pins_of
from crosshook.config.pack_skips import skips_of
from crosshook.config.pack_sources import without_logins
from crosshook.outputs.sync import sync
from crosshook.outputs.sync.nesting import HIDES_THE_ROOTS, wired_below
from crosshook.reports.in_force import Inspection
from crosshook.reports.pack_requirements import Requirement, requirements, shortfall
from crosshook.runtime.quoting import as_typed


def unmet(config: Config, names: Iterable[str]) -> Iterator[str]:
    """Why each of these packs, `NAME[@REV]` or `SOURCE[@REV]`, is not in force. An edited one has raised by now."""
    synced = sync(config.scope, dry_run=True, team_only=True, upgrading=False)
    scope, inspection = config.scope, Inspection(synced)
    layers = resolve(synced.config).layers
    packs = pins_of(synced.config, layers)
    pins = [pin for pin, _ in packs]
    for wanted in requirements(names, pins, scope.root):
        meant = [
            (layer, shortfall(wanted, pin, user=scope.user)) for pin, layer in packs if wanted.means(pin, scope.root)
        ]
        if found := [layer for layer, fault in meant if not fault]:
            faults = list(_not_holding(found, layers, inspection))
        else:
            faults = [fault for _, fault in meant if fault] or [_missing(wanted, pins)]
        yield from (f'The required pack "{wanted.pack}" {fault}' for fault in dict.fromkeys(faults))


def _missing(wanted: Requirement, pins: Sequence[Pin]) -> str:
    add = as_typed(wanted.source) if wanted.is_a_source else f"SOURCE --name {wanted.pack}"
    sources = dict.fromkeys(without_logins(pin.table["source"]) for pin in pins if wanted.is_a_source)
    others = f" The packs here come from {', '.join(sources)}." * bool(sources)
    return (
        f"is missing.{others} To take it: crosshook add {add}{f' --rev {as_typed(wanted.rev)}' if wanted.rev else ''}"
    )


def _not_holding(found: Sequence[Layer], layers: Sequence[Layer], inspection: Inspection) -> Iterator[str]:
    hooks = [hook for layer in found for hook in layer.config.hooks]
    agents: dict[str, Agent] = {each.id: each for hook in hooks for each in select(hook.agents).hooked()}
    if all(layer.observes for layer in found):
        yield 'only observes. Take "mode" out of its [[pack]] table.'
    elif all(layer.observes or skips_of(layer, layers).leave_nothing for layer in found):
        yield 'has nothing left in force. Take "skip" out of its [[pack]] table.'
    elif hooks and not agents:
        yield 'reaches no agent that runs hooks. Add one to "agents".'
    for each in agents.values():
        for one in inspection.in_every_clone(each):
            yield f"does not hold on {each.id}: {one.what}; {one.fix}."
    for folder in wired_below(inspection.scope) if hooks else ():
        yield f"does not hold everywhere: {folder} {HIDES_THE_ROOTS}"
