"""What the editor of each format provides."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Sequence
from typing import Any

from crosshook.editing.flow import Flow, NewEntry, Notes, Route
from crosshook.editing.text import Flaw, line_at

MAX_DEPTH = 100


class Syntax(ABC):
    """Each edit takes text that parses and a route that exists in it, and returns the new text.

    `notes` carries what an edit must remember for its inverse to give back the same bytes.
    """

    flow: Flow
    #: Whether a key with no value stands for an empty list or table.
    null_is_empty = False

    @abstractmethod
    def parse(self, text: str) -> Any:
        """The value of the text, `{}` when it holds none. Raises Flaw."""

    @abstractmethod
    def locate(self, text: str, route: Route) -> int:
        """Where the value stands. Raises Flaw when a key on the way is given twice."""

    @abstractmethod
    def add(self, text: str, route: Route, key: str | None, value: Any, notes: Notes) -> str:
        """Appends a member to the table at `route`, or with no `key` an element to the list."""

    @abstractmethod
    def delete(self, text: str, route: Route, notes: Notes) -> str: ...

    @abstractmethod
    def extend(self, text: str, route: Route, entries: Sequence[NewEntry], notes: Notes) -> str:
        """As `add` for each entry, in one pass. The container is not empty."""

    @abstractmethod
    def thin(self, text: str, route: Route, steps: Collection[str | int]) -> str:
        """As `delete` for several children of `route`, in one pass. A later child stays."""

    @abstractmethod
    def replace(self, text: str, route: Route, index: int, value: Any) -> str:
        """Replaces an element of the list at `route`."""

    @abstractmethod
    def scalar_end(self, text: str, start: int) -> int: ...

    def needs_last_newline(self, text: str) -> bool:
        return True

    def drop_root(self, text: str, notes: Notes) -> str:
        """Takes out what `add` wrote to start an empty file."""
        return text

    def too_deep(self, text: str) -> Flaw:
        depth = position = 0
        for token in self.flow.tokens.finditer(text):
            depth += (token.lastgroup == "open") - (token.lastgroup == "close")
            if depth >= MAX_DEPTH:
                position = token.start()
                break
        return Flaw(f"values nest deeper than the limit of {MAX_DEPTH}", line_at(text, position), "Flatten them")
