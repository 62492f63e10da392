"""A checked crosshook.toml, and the way from a value in it to its line."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

from crosshook.config.checking import Route
from crosshook.config.hooks import ALL, Hook, names
from crosshook.config.scope import Scope
from crosshook.editing import decode
from crosshook.editing.document import syntax_of
from crosshook.editing.text import line_at, refusal
from crosshook.runtime.codec.dialect import agent_ids
from crosshook.runtime.errors import CrosshookError


class Config(NamedTuple):
    """A checked crosshook.toml. `raw` is None, and the rest empty, when there is no file.

    `hooks` are its `[[hook]]` tables, and then those that its rules need.
    """

    scope: Scope
    raw: bytes | None
    data: dict[str, Any]
    hooks: tuple[Hook, ...] = ()
    memo: dict[str, Any] | None = None  # for its layers, which are read once

    def error(self, route: Route, what: str) -> CrosshookError:
        """An error that names the line of the value at `route`, such as ("permissions", "rules", 2)."""
        return refusal(self.scope.source, what.rstrip("."), "Fix that line", self.line_of(route))

    def line_of(self, route: Route) -> int:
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
