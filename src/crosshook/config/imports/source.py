"""One `[[import]]` table, and what has been read from the file that it names."""

from pathlib import PurePosixPath
from typing import Any, NamedTuple

from crosshook.config.hooks import Hook, names
from crosshook.config.imports.entries import Entry
from crosshook.config.model import Config
from crosshook.config.sources import Sources
from crosshook.editing import read_bytes
from crosshook.runtime.codec.dialect import agent_ids
from crosshook.runtime.errors import CrosshookError
from crosshook.runtime.rules.native import Reading
from crosshook.runtime.secrets import in_text

PERSONAL = "it is one person's file, or lies outside the project"


class Left(NamedTuple):
    """Something that stays where it is, and goes on working there."""

    file: str
    what: str
    why: str


class Source:
    def __init__(self, config: Config, index: int, sources: Sources) -> None:
        self.config, self.route = config, ("import", index)
        self.table: dict[str, Any] = config.data["import"][index]
        kinds = self.table.keys() & {"hooks", "permissions"}
        if len(kinds) != 1:
            raise config.error(self.route, 'an import needs "hooks" or "permissions", and not both')
        (self.kind,) = kinds
        with config.blaming((*self.route, "from")):
            owners = names(self.table["from"], agent_ids(), "agent")
            if len(owners) != 1:
                raise CrosshookError("name the one agent whose file it is")
        self.owner, self.agents = owners[0], config.agents_at(self.route, self.table)
        self.file = PurePosixPath(self.table[self.kind].replace("\\", "/")).as_posix()
        self.path = config.scope.root / self.file
        if not self.file.isprintable() or sources.is_personal(self.path):
            raise config.error((*self.route, self.kind), f"{self.file} cannot be imported: {PERSONAL}")
        self.raw = read_bytes(self.path)
        self.plugin: str | None = self.table.get("plugin")
        self.names: dict[str, Entry] = {}  # of its hooks, before any is renamed
        self.hooks: list[Hook] = []
        self.rules: list[Reading] = []
        self.left: list[Left] = []

    def leave(self, what: str, why: str) -> None:
        self.left.append(Left(self.file, in_text.redact(what), why))
