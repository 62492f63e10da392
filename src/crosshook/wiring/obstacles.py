"""What makes an agent skip an entry that is in place: a setting, or a way of saving the file that it cannot read."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from crosshook.config import Scope
from crosshook.editing import read_data, read_text, value_at
from crosshook.editing.json_syntax import TRAILING_COMMA, liberties
from crosshook.editing.text import refusal
from crosshook.errors import CrosshookError
from crosshook.wiring.agents import Agent


class Obstacle(NamedTuple):
    what: str
    fix: str


def obstacles(each: Agent, scope: Scope, path: Path) -> list[Obstacle]:
    """`path` is the file that holds its entries."""
    return [*_unreadable(each, scope.shown(path), _not_tolerated(each, path)), *_switches(each, scope)]


def refuse_or_warn(each: Agent, scope: Scope, path: Path) -> list[Obstacle]:
    """A comment or a BOM is a way of saving, which we keep and warn of. A trailing comma is a slip."""
    found = _not_tolerated(each, path)
    if line := found.get(TRAILING_COMMA):
        raise refusal(path, f"a trailing comma makes {each.dialect.name} drop this whole file", "Take it out", line)
    return _unreadable(each, scope.shown(path), found)


def _unreadable(each: Agent, name: str, found: dict[str, int]) -> list[Obstacle]:
    return [
        Obstacle(f"{name}:{line} has a {liberty}, so {each.id} drops the whole file", f"take the {liberty} out")
        for liberty, line in found.items()
    ]


def _not_tolerated(each: Agent, path: Path) -> dict[str, int]:
    saved = read_text(path) if path.suffix == ".json" else None
    if saved is None:
        return {}
    found = liberties(saved.text)
    if saved.bom:
        found["BOM" if saved.encoding == "utf-8" else f"{saved.encoding.upper()} encoding"] = 1
    return {liberty: line for liberty, line in found.items() if liberty not in each.data.get("tolerates", ())}


def _switches(each: Agent, scope: Scope) -> Iterator[Obstacle]:
    root = scope.project_in_use().root
    for switch in each.data.get("off", ()):
        for name in switch["files"]:
            path = each.home_path(name) if name.startswith("~") else root / name
            try:
                value = value_at(read_data(path), switch["key"])
            except CrosshookError:
                continue  # the agent cannot read a switch from it either
            if value is switch["is"] if "is" in switch else isinstance(value, list) and switch["holds"] in value:
                yield Obstacle(
                    f"hooks are turned off by {'.'.join(switch['key'])} in {scope.shown(path)}", "take that setting out"
                )
