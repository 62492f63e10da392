"""crosshook.toml under edit. Comments, order, BOM and line ends stay as the user wrote them."""

from collections.abc import Collection, Sequence
from typing import Any

from crosshook.config.checking import VERSION, Route
from crosshook.config.hooks import ALL
from crosshook.config.model import Config
from crosshook.editing import decode
from crosshook.editing.document import MISSING, Document, same, syntax_of
from crosshook.editing.text import blaming
from crosshook.editing.toml_syntax import with_comments_above

_NEW_FILES = [
    f"# After changing this file, run: crosshook sync{flag}\nversion = {VERSION}\n" for flag in ("", " --user")
]


class ConfigEditor:
    """`config` is the file as it was; `data` is its value now."""

    def __init__(self, config: Config) -> None:
        self.config = config
        self._path = config.scope.source
        self.become(config.raw)

    def _open(self, text: str) -> None:
        self._document = Document(syntax_of(self._path), text, {}, lambda text: text)

    @property
    def data(self) -> dict[str, Any]:
        data: dict[str, Any] = self._document.data
        return data

    def agents_of(self, table: dict[str, Any]) -> str | list[str]:
        """As a table has them written, or else the file's default."""
        listed: str | list[str] = table.get("agents", self.data.get("agents", ALL))
        return listed

    def get(self, route: Route, default: Any = None) -> Any:
        value = self._document.get(route)
        return default if value is MISSING else value

    def set(self, route: Route, value: Any) -> None:
        """Sets a key, making the tables on the way."""
        old = self.get(route, MISSING)
        if old is MISSING and self.get(route[:-1], MISSING) is MISSING:
            self.set(route[:-1], {route[-1]: value})
        elif old is MISSING:
            with blaming(self._path):
                self._document.add(route[:-1], str(route[-1]), value)  # type: ignore[arg-type]
        elif not same(old, value) and isinstance(old[0] if isinstance(old, list) and old else old, dict):
            self.remove(route)  # a table may have headers of its own
            self.set(route, value)
        elif not same(old, value):
            with blaming(self._path):
                self._document.change(route, value)

    def append(self, keys: tuple[str, ...], value: Any) -> None:
        """Adds to a list; a dict becomes one more `[[table]]`."""
        if self.get(keys, MISSING) is MISSING:
            self.set(keys, [value])
        else:
            with blaming(self._path):
                self._document.add(keys, None, value)

    def extend(self, keys: tuple[str, ...], values: Sequence[Any]) -> None:
        """Adds many items at the cost of two edits."""
        if values:
            self.append(keys, values[0])
            with blaming(self._path):
                self._document.extend(keys, [(None, value) for value in values[1:]])

    def remove_items(self, route: Route, indexes: Collection[int]) -> None:
        """Takes many items out of a list at the cost of two edits."""
        if indexes:
            with blaming(self._path):
                self._document.delete(self._document.delete_all_but_last(route, indexes))

    def remove(self, route: Route) -> None:
        if self.get(route, MISSING) is not MISSING:
            with blaming(self._path):
                self._document.delete(route)

    def remove_but_for_comments(self, route: Route) -> None:
        """For what the user did not ask to have removed."""
        self._open(with_comments_above(self._document.text, route))
        self.remove(route)

    def clear(self) -> None:
        self.become(None)

    def become(self, raw: bytes | None) -> None:
        """Starts again from these bytes."""
        self._saved = decode(_NEW_FILES[self.config.scope.user].encode() if raw is None else raw, self._path)
        self._lacks_last_newline = self._saved.text[-1:] not in ("\n", "")
        self._open(self._saved.text + "\n" * self._lacks_last_newline)

    def result(self) -> bytes | None:
        """The file's new bytes. None when all that is left is what we would start a new file with."""
        text = self._document.text
        if text in _NEW_FILES:
            return None
        return self._saved.encode(text.removesuffix("\n") if self._lacks_last_newline else text)
