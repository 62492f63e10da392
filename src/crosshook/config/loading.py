"""Reads crosshook.toml."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

from crosshook.config.checking import VERSION, Route, first_fault
from crosshook.config.hooks import Hook, HookError
from crosshook.config.scope import Scope
from crosshook.editing import decode, parse_data, read_bytes
from crosshook.editing.document import syntax_of
from crosshook.editing.text import line_at, refusal
from crosshook.errors import CrosshookError
from crosshook.runtime import fastjson
from crosshook.runtime.state import source_checksum


class Config(NamedTuple):
    """A checked crosshook.toml. `raw` is None, and the rest empty, when there is no file."""

    scope: Scope
    raw: bytes | None
    data: dict[str, Any]
    hooks: tuple[Hook, ...] = ()

    def error(self, route: Route, what: str) -> CrosshookError:
        """An error that names the line of the value at `route`, such as ("permissions", "rules", 2)."""
        path = self.scope.source
        text = decode(self.raw or b"", path).text
        line = line_at(text, syntax_of(path).locate(text, route))
        return refusal(path, what.rstrip("."), "Fix that line", line)

    @contextmanager
    def blaming(self, route: Route) -> Iterator[None]:
        """Gives an error raised inside the line of the value at `route`."""
        try:
            yield
        except CrosshookError as error:
            raise self.error(route, str(error)) from None


def load(scope: Scope) -> Config:
    return parse(scope, read_bytes(scope.source))


def parse(scope: Scope, raw: bytes | None) -> Config:
    if raw is None:
        return Config(scope, None, {})
    config = Config(scope, raw, parse_data(raw, scope.source))
    version = config.data.get("version", VERSION)
    if isinstance(version, int) and version > VERSION:
        raise config.error(("version",), f"this crosshook reads version {VERSION}, not {version!r}; upgrade crosshook")
    fault = None if _was_synced(scope, raw) else first_fault(config.data)
    if fault:
        raise config.error(*fault)
    hooks: dict[str, Hook] = {}
    for index, table in enumerate(config.data.get("hook", ())):
        try:
            hook = Hook.from_table(table)
        except HookError as error:
            raise config.error(
                ("hook", index, error.key) if error.key in table else ("hook", index), str(error)
            ) from None
        if hooks.setdefault(hook.name, hook) is not hook:
            raise config.error(("hook", index), f'two hooks are named "{hook.name}"; give one a name of its own')
    return Config(scope, raw, config.data, tuple(hooks.values()))


def _was_synced(scope: Scope, raw: bytes) -> bool:
    """Then it passed the schema already, and importing jsonschema would double the time of `sync --check`."""
    try:
        return bool(fastjson.load_file(str(scope.folder / "hooks.json"))["source"] == source_checksum(raw))
    except (OSError, ValueError, LookupError, TypeError):
        return False
