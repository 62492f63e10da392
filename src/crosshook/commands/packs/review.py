"""What a change of packs does to the policy, for a person to read, and whether a required pack holds."""

import hashlib
from collections.abc import Iterator
from typing import Any, NamedTuple

from crosshook.config import Layer, ResolvedPolicy
from crosshook.config.hooks import default_name
from crosshook.config.pack_copies import PACKS, files_in
from crosshook.config.tables import as_written
from crosshook.editing import parse_data

_NO_POLICY = ("version", "bundle", "pack")


class Difference(NamedTuple):
    """`sign` is + or -. It `loosens` if it approves or allows something, or takes a check away."""

    sign: str
    layer: str
    what: str
    loosens: bool


def statements(layers: list[Layer]) -> dict[tuple[str, str], bool]:
    """All that the layers say, each with whether it approves or allows. Nothing of theirs is run."""
    return {(layer.name, what): loosens for layer in layers for what, loosens in _said_by(layer)}


def differences(before: dict[tuple[str, str], bool], after: dict[tuple[str, str], bool]) -> list[Difference]:
    def is_a_check(what: str) -> bool:
        return what.startswith(("hook", "rule", "permission", "guard", "allow_once"))

    gone = [Difference("-", *key, is_a_check(key[1]) and not before[key]) for key in before if key not in after]
    return [*gone, *(Difference("+", *key, after[key]) for key in after if key not in before)]


def _said_by(layer: Layer) -> Iterator[tuple[str, bool]]:
    own = layer.config.data.keys() & parse_data(layer.config.raw or b"", layer.config.scope.source)
    for name in (name for name in layer.config.data if name in own and name not in _NO_POLICY):
        value = layer.config.data[name]
        if name == "permissions":
            for group in (value, *value.get("group", ())):
                for rule in group.get("rules", ()):
                    agents = f" for {group['agents']}" if "agents" in group else ""
                    yield f"permission {rule}{agents}", rule.strip().lower().startswith("allow")
        elif isinstance(value, dict):
            yield from ((as_written(f"{name}.{key}", held), _loosens(name, key, held)) for key, held in value.items())
        elif isinstance(value, list) and all(isinstance(each, dict) for each in value):
            yield from (_table(name, table) for table, _ in ResolvedPolicy((layer,)).tables(name))
        else:
            yield as_written(name, value), value == "allow"
    for name, file in files_in(layer.config.scope.root).items():
        if name != "crosshook.toml" and not name.startswith(PACKS):
            yield f"file {name} ({hashlib.sha256(file.data).hexdigest()[:8]})", False


def _table(kind: str, table: dict[str, Any]) -> tuple[str, bool]:
    name = table.get("name") or (default_name(table["command"]) if kind == "hook" else "")
    said = ", ".join(as_written(key, value) for key, value in table.items() if key != "name")
    runs_code = kind == "mcp" or "run" in table or (kind == "hook" and not table["command"].startswith("builtin:"))
    approves = table.get("action") == "approve" or "rewrite" in table or table.get("on_error") == "allow"
    return f"{f'{kind} {name}'.strip()}: {said}", runs_code or approves


def _loosens(table: str, key: str, value: Any) -> bool:
    lowered = key == "rules" and any(level != "deny" for level in value.values())
    return key == "command" or (table == "guard" and (key in ("allow", "mode", "heads") or lowered or value is False))
