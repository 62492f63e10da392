"""Resolves layers of config to one list of hooks and rules, each of which knows where it was written."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from crosshook.config.hooks import SKIPPED, Hook
from crosshook.config.model import FOLDER, PROJECT, USER, Config, Declared, Layer, Origin
from crosshook.runtime.checksum import source_checksum
from crosshook.runtime.engine.hooklist import LOCAL_SOURCE


class ResolvedPolicy(NamedTuple):
    """All that the layers say, in their order. Every layer judges, so a later one replaces nothing."""

    layers: tuple[Layer, ...]

    @property
    def hooks(self) -> list[Declared[Hook]]:
        return [
            Declared(hook, Origin(layer, hook.route or ("hook", index)))
            for layer in self.layers
            for index, hook in enumerate(layer.config.hooks)
        ]

    @property
    def rules(self) -> list[Declared[dict[str, Any]]]:
        return self.tables("rule")

    def tables(self, name: str) -> list[Declared[dict[str, Any]]]:
        """Each `[[name]]`, or each layer's `[name]`, as the schema has checked it."""
        return [found for layer in self.layers for found in _tables(layer, name)]


def resolve(*configs: Config) -> ResolvedPolicy:
    """The policy of these scopes. One `.crosshook/` is compiled from one scope's; a call meets those of all."""
    return ResolvedPolicy(tuple(layer for config in configs for layer in _layers(config)))


def resolve_with_local(config: Config) -> ResolvedPolicy:
    """What holds for this person: the team's policy, and then their own crosshook.local.toml."""
    team = resolve(config)
    if not (config.scope.root / LOCAL_SOURCE).exists():
        return team
    from crosshook.config.joining import joined
    from crosshook.config.stacking import local_layer

    local = local_layer(config, sorted({each for hook, _ in team.hooks for each in hook.agents}))
    return ResolvedPolicy((*team.layers, *joined([local], beside=team.layers))) if local else team


def package_sums(config: Config) -> dict[str, str]:
    """The checksum of each package's crosshook.toml, by its folder."""
    return {each.folder: source_checksum(each.config.raw or b"") for each in _layers(config) if each.kind == FOLDER}


def _layers(config: Config) -> list[Layer]:
    own = [] if config.raw is None else [Layer(USER if config.scope.user else PROJECT, config)]
    if not config.data.keys() & {"pack", "folders", "import"}:
        return own
    memo: dict[str, list[Layer]] = {} if config.memo is None else config.memo
    if "layers" not in memo:
        from crosshook.config.imports import imports_of
        from crosshook.config.joining import joined
        from crosshook.config.stacking import folders_of, packs_of

        packs = packs_of(config)
        first, *others = joined([*own, *packs, *imports_of(config), *folders_of(config)])
        memo["layers"] = [*others[: len(packs)], first, *others[len(packs) :]]
    return memo["layers"]


def _tables(layer: Layer, name: str) -> Iterator[Declared[dict[str, Any]]]:
    held = layer.config.data.get(name, [])
    if isinstance(held, dict):
        yield Declared(held, Origin(layer, (name,)))
    else:
        kept = ((index, table) for index, table in enumerate(held) if table.get("mode") != SKIPPED)
        yield from (Declared(table, Origin(layer, (name, index))) for index, table in kept)
