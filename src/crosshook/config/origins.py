"""A layer of config, and a place in one."""

from __future__ import annotations

from pathlib import Path
from typing import Any, Generic, NamedTuple, TypeVar

from crosshook.config.checking import Route
from crosshook.config.model import Config
from crosshook.runtime.errors import CrosshookError

MANAGED, USER, PACK, PROJECT, FOLDER, LOCAL = "managed", "user", "pack", "project", "folder", "local"

T = TypeVar("T")


class Layer(NamedTuple):
    """One crosshook.toml that has a say. `name` is its kind, and then that of its pack or package, if any."""

    name: str
    config: Config
    folder: str = ""  # of a pack or package, from the root
    observes: bool = False  # the project has the pack in that mode
    written: dict[str, Any] | None = None  # a package's tables, before their patterns were restated from the root

    @property
    def kind(self) -> str:
        return self.name.partition(" ")[0]

    @property
    def shown(self) -> str:
        """Its file, from the root."""
        scope = self.config.scope
        return f"{self.folder}/{scope.file}" if self.folder else scope.shown(scope.source)


class Origin(NamedTuple):
    """Where a table was written. `route` leads to it in its layer's file, as ("rule", 2) does."""

    layer: Layer
    route: Route

    @property
    def file(self) -> Path:
        return self.layer.config.scope.source

    @property
    def base(self) -> Path:
        """The folder that its scripts and patterns start from."""
        return self.layer.config.scope.root

    @property
    def line(self) -> int:
        return self.layer.config.line_of(self.route)

    def error(self, what: str, *keys: str | int) -> CrosshookError:
        """An error that names the line of the table, or of the value below it at `keys`."""
        return self.layer.config.error((*self.route, *keys), what)

    def __str__(self) -> str:
        return f"{self.layer.shown}:{self.line}"


class Declared(NamedTuple, Generic[T]):
    value: T
    origin: Origin
