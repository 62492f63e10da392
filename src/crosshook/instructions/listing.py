"""What each agent is told today."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from crosshook.config import Scope
from crosshook.config.hooks import ALL
from crosshook.instructions.reading import Files, Reader
from crosshook.instructions.scoped import is_scoped
from crosshook.wiring.agents import agent, select


class Source(NamedTuple):
    """A file that an agent loads. `via` is the file that imports or names it; `scoped` ones load only sometimes."""

    file: Path
    text: str
    via: Path | None = None
    scoped: bool = False


def told(agents: str | Iterable[str] = ALL, *, scope: Scope | None = None) -> dict[str, list[Source]]:
    """For an agent started at the project's root. Writes nothing."""
    scope, files = scope or Scope.project(), Files(as_they_are=True)
    found = {}
    for agent_id in select(agents):
        reader = Reader(agent(agent_id), scope)
        found[agent_id] = [
            Source(
                load.path, files.text(load.path), load.via, "rules" in reader.facts and is_scoped(files.text(load.path))
            )
            for load in reader.loads(files)
        ]
    return found
