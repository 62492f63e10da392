"""What each agent is told today."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from crosshook.adapters.registry import agent, select
from crosshook.config import Scope
from crosshook.config.hooks import ALL
from crosshook.features.instructions.reading import Files, Reader
from crosshook.features.instructions.scoped import is_scoped


class LoadedFile(NamedTuple):
    """A file that an agent loads. `via` is the file that imports or names it; `scoped` ones load only sometimes."""

    file: Path
    text: str
    via: Path | None = None
    scoped: bool = False


def loaded_files(agents: str | Iterable[str] = ALL, *, scope: Scope | None = None) -> dict[str, list[LoadedFile]]:
    """For an agent started at the project's root. Writes nothing."""
    scope, files = scope or Scope.project(), Files(as_they_are=True)
    found = {}
    for agent_id in select(agents):
        reader = Reader(agent(agent_id), scope)
        found[agent_id] = [
            LoadedFile(
                load.path, files.text(load.path), load.via, "rules" in reader.facts and is_scoped(files.text(load.path))
            )
            for load in reader.loads(files)
        ]
    return found
