"""Makes the hooks of several layers fit into one list: each has its own table and name, and a twin runs once."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from crosshook.config.handler_files import files_of
from crosshook.config.hooks import ALL, Hook
from crosshook.config.model import FOLDER, IMPORT, PACK, PROJECT, USER, Layer
from crosshook.config.patterns import permission_groups
from crosshook.config.tables import table_for


def joined(layers: Sequence[Layer], beside: Sequence[Layer] = ()) -> list[Layer]:
    """The earlier layer keeps a name that two share. The layers `beside` are joined already, and stay as they are."""
    settled = {_essence(hook, layer): hook for layer in beside for hook in layer.config.hooks}
    names = {hook.name for layer in beside for hook in layer.config.hooks}
    kept: list[list[Hook]] = []
    places: dict[tuple[object, ...], tuple[list[Hook], int]] = {}
    for layer in layers:
        kept.append([])
        for hook in _standing_alone(layer):
            essence = _essence(hook, layer)
            twin = settled.get(essence)
            if twin and (ALL in twin.agents or set(hook.agents) <= set(twin.agents)) and twin.final >= hook.final:
                continue
            if essence in places and places[essence][0] is not kept[-1]:
                held, at = places[essence]
                agents = tuple(dict.fromkeys((*held[at].agents, *hook.agents)))
                held[at] = held[at]._replace(agents=agents, final=held[at].final or hook.final)
                continue
            name = hook.name
            while name in names:
                name = f"{layer.name.partition(' ')[2] or layer.name}:{name}"
            names.add(name)
            places[essence] = kept[-1], len(kept[-1])
            kept[-1].append(hook._replace(name=name))
    return [
        layer._replace(config=layer.config._replace(hooks=tuple(hooks)))
        for layer, hooks in zip(layers, kept, strict=True)
    ]


def _standing_alone(layer: Layer) -> Iterator[Hook]:
    """A built-in reads its own layer's table, so that no other layer can loosen it."""
    config = layer.config
    hooks = [hook._replace(route=hook.route or ("hook", index)) for index, hook in enumerate(config.hooks)]
    if layer.kind in (PROJECT, USER, IMPORT):
        yield from hooks
        return
    within = layer.folder if layer.kind == FOLDER else ""
    for hook in [*hooks, *backstop(layer)]:
        table = hook.table
        if hook.builtin == "rules":
            table = {**(table or {}), "layer": layer.name, "file": layer.shown, "within": within}
        elif hook.interface and hook.builtin not in ("log", "undo"):
            table = table_for(config, hook.interface.table or "")
        base, own = "" if hook.builtin == "rules" else layer.folder, "" if hook.builtin == "undo" else within
        yield hook._replace(table=table, base=base, within=own, final=config.data.get("allow_once") is False)


def backstop(layer: Layer) -> list[Hook]:
    """The agents' own files cannot say "in this package", or "for me", and the project could add to them."""
    config = layer.config
    agents = [
        each
        for route, group in permission_groups(config.data.get("permissions", {}))
        if any(not rule.strip().lower().startswith("allow") for rule in group.get("rules", ()))
        for each in config.agents_at(route, group)
    ]
    if not agents or any(hook.builtin == "permissions" for hook in config.hooks):
        return []
    mode = "observe" if layer.observes else "enforce"
    hook = Hook.from_table({"command": "builtin:permissions", "agents": agents, "mode": mode})
    return [hook._replace(route=("permissions",))]


def _essence(hook: Hook, layer: Layer) -> tuple[object, ...]:
    """What makes two hooks the same, wherever their files lie."""
    plain = hook._replace(name="", agents=(), route=(), final=False, base="", table=None, command="")
    if hook.builtin in ("log", "undo"):  # a project has one of each, and its settings are the root's
        return hook.builtin, plain
    if hook.interface:
        table: Any = hook.table if hook.table is not None else table_for(layer.config, hook.interface.table or "")
        reads_files = hook.builtin == "context" or table.keys() & {"heads", "tirith", "cupcake"}
        said = {key: value for key, value in table.items() if key not in ("layer", "file", "within")}
        return hook.builtin, plain, json.dumps(said, sort_keys=True, default=str), hook.base if reads_files else ""
    root = layer.config.scope.root
    copy = f"{layer.folder}/" if layer.kind == PACK else ""
    command, script = (text and text.replace(copy, "") for text in (hook.command, hook.script))
    files = files_of(root, command or "", script)
    beside = [each for each in files if _names_neighbours(each)]
    return command, plain, *(path.is_file() and path.read_bytes() for path in files), root if beside else None


def _names_neighbours(script: Path) -> bool:
    """Two copies of one script are not the same hook if each reads a list that lies beside it."""
    text = script.read_bytes() if script.is_file() else b""
    return any(word in text for word in (b"__file__", b"$0", b"BASH_SOURCE", b"__dirname", b"import.meta", b"./"))
