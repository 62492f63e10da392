"""Whether a required pack holds in every clone. Only what the repo commits counts, so CI gives the same answer."""

from collections.abc import Iterable, Iterator

from crosshook.adapters.registry import Agent, select
from crosshook.config import Config, resolve
from crosshook.config.model import PACK
from crosshook.outputs.sync import sync
from crosshook.outputs.sync.nesting import HIDES_THE_ROOTS, wired_below
from crosshook.reports.in_force import Inspection


def unmet(config: Config, names: Iterable[str]) -> Iterator[str]:
    """Why each of these packs is not in force. An edited one has raised before this."""
    synced = sync(config.scope, dry_run=True, team_only=True, upgrading=False)
    layers, inspection = resolve(synced.config).layers, Inspection(synced)
    for name in names:
        found = [layer for layer in layers if layer.name.lower() == f"{PACK} {name}".lower()]
        hooks = [hook for layer in found for hook in layer.config.hooks]
        agents: dict[str, Agent] = {each.id: each for hook in hooks for each in select(hook.agents).hooked()}
        if not found:
            yield f'The required pack "{name}" is missing. To take it: crosshook add SOURCE --name {name}'
        elif all(layer.observes for layer in found):
            yield f'The required pack "{name}" only observes. Take "mode" out of its [[pack]] table.'
        elif hooks and not agents:
            yield f'The required pack "{name}" reaches no agent that runs hooks. Add one to "agents".'
        for each in agents.values():
            for one in inspection.in_every_clone(each):
                yield f'The required pack "{name}" does not hold on {each.id}: {one.what}; {one.fix}.'
        for folder in wired_below(synced.config.scope) if hooks else ():
            yield f'The required pack "{name}" does not hold everywhere: {folder} {HIDES_THE_ROOTS}'
