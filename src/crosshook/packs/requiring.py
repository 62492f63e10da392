"""`sync --check --require NAME`."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from crosshook.adapters.registry import select
from crosshook.config import Config, resolve
from crosshook.config.origins import PACK


def unmet(config: Config, names: Iterable[str]) -> Iterator[str]:
    """Why each of these packs is not in force. An edited one has raised before this."""
    layers = resolve(config).layers
    for name in names:
        found = [layer for layer in layers if layer.name.lower() == f"{PACK} {name}".lower()]
        if not found:
            yield f'The required pack "{name}" is missing. To take it: crosshook add SOURCE --name {name}'
        elif all(layer.observes for layer in found):
            yield f'The required pack "{name}" only observes. Take "mode" out of its [[pack]] table.'
        elif (hooks := [hook for layer in found for hook in layer.config.hooks]) and not any(
            select(hook.agents).hooked(config.scope) for hook in hooks
        ):
            yield f'The required pack "{name}" reaches no agent that runs hooks. Add one to "agents".'
