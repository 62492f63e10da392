"""A checked crosshook.toml, a layer that it is, and a place in one."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Generic, NamedTuple, TypeVar

from crosshook.config.checking import Route
from crosshook.config.hooks import ALL, Hook, names
from crosshook.config.scope import Scope
from crosshook.editing import decode
from crosshook.editing.document import syntax_of
from crosshook.editing.text import line_at, refusal
from crosshook.runtime.codec.dialect import agent_ids
from crosshook.runtime.errors import CrosshookError

MANAGED, USER, PACK, PROJECT, FOLDER, LOCAL = "managed", "user", "pack", "project", "folder", "local"
IMPORT = "import"  # an agent's own file

T = TypeVar("T")


class Config(NamedTuple):
    """A checked crosshook.toml. `raw` is None, and the rest empty, when there is no file.

    `hooks` are its `[[hook]]` tables, and then those that its rules need.
    """

    scope: Scope
    raw: bytes | None
    data: dict[str, Any]
    hooks: tuple[Hook, ...] = ()
    memo: dict[str, Any] | None = None  # for its layers, which are read once
    locate: Callable[[Route], int] | None = None  # for an agent's own file, whose `data` is ours and not what it holds

    def error(self, route: Route, what: str) -> CrosshookError:
        """An error that names the line of the value at `route`, such as ("permissions", "rules", 2)."""
        return refusal(self.scope.source, what.rstrip("."), "Fix that line", self.line_of(route))

    def line_of(self, route: Route) -> int:
        if self.locate:
            return self.locate(route)
        text = decode(self.raw or b"", self.scope.source).text
        return line_at(text, syntax_of(self.scope.source).locate(text, route))

    @property
    def default_agents(self) -> tuple[str, ...]:
        """The top-level `agents`, for every table that names none."""
        return self.agents_at((), self.data) if "agents" in self.data else (ALL,)

    def agents_at(self, route: Route, table: dict[str, Any]) -> tuple[str, ...]:
        """The checked `agents` of the table at `route`: ids, and perhaps "all"."""
        if "agents" not in table:
            return self.default_agents
        with self.blaming((*route, "agents")):
            listed = names(table["agents"], (*agent_ids(), ALL), "agent")
            if not listed:
                raise CrosshookError(f"name the agents: {ALL}, or a list of ids")
        return listed

    @contextmanager
    def blaming(self, route: Route) -> Iterator[None]:
        """Gives an error raised inside the line of the value at `route`."""
        try:
            yield
        except CrosshookError as error:
            raise self.error(route, str(error)) from None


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
