"""A JSON, TOML or YAML file under edit. Each splice is parsed again, and must have changed just what was meant."""

from collections.abc import Callable, Collection, Hashable, Iterable, Sequence
from pathlib import Path
from typing import Any

from crosshook.editing.claims import Keys
from crosshook.editing.flow import NewEntry, Notes, Route, dotted, scan
from crosshook.editing.json_syntax import JsonSyntax
from crosshook.editing.syntax import MAX_DEPTH, Syntax
from crosshook.editing.text import Flaw, blaming, decode, line_at, read_bytes

MAX_VALUES = 2_000_000  # YAML aliases can make a small file stand for endlessly many

MISSING: Any = object()


def syntax_of(path: Path) -> Syntax:
    suffix = path.suffix.lower()
    if suffix == ".toml":
        from crosshook.editing.toml_syntax import TomlSyntax

        return TomlSyntax()
    if suffix in (".yaml", ".yml"):
        from crosshook.editing.yaml_syntax import YamlSyntax

        return YamlSyntax()
    return JsonSyntax()


def parse_data(data: bytes, path: Path) -> Any:
    """The value of these bytes in the format that `path` names; `{}` when they hold none."""
    with blaming(path):
        return _parse(syntax_of(path), decode(data, path).text)


def read_data(path: Path) -> Any:
    """The value of a JSON, TOML or YAML file, or None when there is no file."""
    data = read_bytes(path)
    return None if data is None else parse_data(data, path)


def value_at(data: Any, keys: Iterable[str]) -> Any:
    """The value below these keys, or None where a table on the way is missing."""
    for key in keys:
        data = data.get(key) if isinstance(data, dict) else None
    return data


def _parse(syntax: Syntax, text: str) -> Any:
    try:
        value = syntax.parse(text)
    except RecursionError:
        raise syntax.too_deep(text) from None
    except Flaw as flaw:
        if any("\u00a0" in line for line in text.split("\n")[max(flaw.line - 2, 0) : flaw.line]):
            flaw.what += " (a no-break space stands here, or on the line before)"
        raise
    level, count = [value], 0
    for _ in range(MAX_DEPTH + 1):
        containers = [inner for inner in level if isinstance(inner, dict | list)]
        if not containers:
            return value
        count += sum(map(len, containers))
        if count > MAX_VALUES:
            raise Flaw(f"the file holds more than the limit of {MAX_VALUES:,} values", advice="Make it smaller")
        level = [inner for outer in containers for inner in (outer.values() if isinstance(outer, dict) else outer)]
    raise syntax.too_deep(text)


def same(left: Any, right: Any) -> bool:
    """Equality in which `true` is not 1, and NaN is itself."""
    if isinstance(left, dict) and isinstance(right, dict):
        return left.keys() == right.keys() and all(same(value, right[key]) for key, value in left.items())
    if isinstance(left, list) and isinstance(right, list):
        return len(left) == len(right) and all(map(same, left, right))
    if isinstance(left, bool) != isinstance(right, bool):
        return False
    return bool(left == right or (left != left and right != right))


def hashable(value: Any) -> Hashable:
    """Equal for two values just when they are `same`."""
    if isinstance(value, dict):
        return frozenset((key, hashable(inner)) for key, inner in value.items())
    if isinstance(value, list):
        return ("list", *map(hashable, value))
    plain = isinstance(value, Hashable) and not isinstance(value, bool) and value == value
    return value if plain else ("other", repr(value))


def _updated(value: Any, route: Route, change: Callable[[Any], Any]) -> Any:
    """A copy with `change` made at `route`. Nothing is shared along the route, so a YAML alias shows up."""
    if not route:
        return change(value)
    copy = value.copy()
    copy[route[0]] = _updated(value[route[0]], route[1:], change)
    return copy


def _without(container: Any, step: str | int) -> Any:
    copy = container.copy()
    del copy[step]
    return copy


def _hollowed(value: Any, route: Route) -> Any:
    """Drops what is empty along `route`: an emptied YAML block reads as null, and an emptied TOML array is gone."""
    if not route or not isinstance(value, dict) or route[0] not in value:
        return value
    inner = _hollowed(value[route[0]], route[1:])
    return _without(value, route[0]) if inner in (None, {}, []) else {**value, route[0]: inner}


class Document:
    def __init__(self, syntax: Syntax, text: str, notes: Notes, end_line: Callable[[str], str]) -> None:
        """`end_line` gives text a last newline, and remembers having done so."""
        self.syntax, self.text, self.notes, self._end_line = syntax, text, notes, end_line
        self.data = _parse(syntax, text)

    def get(self, keys: Route) -> Any:
        value = self.data
        for key in keys:
            if key not in (value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ()):
                return MISSING
            value = value[key]
        return value

    def reach(self, keys: Keys, kind: type) -> int:
        """How many of `keys` exist. Refuses a key given twice, and anything but tables leading to a `kind`."""
        depth = 0
        while True:
            value, wanted = self.get(keys[:depth]), kind if depth == len(keys) else dict
            if not isinstance(value, wanted) and not (value is None and self.syntax.null_is_empty):
                name = f'"{dotted(keys[:depth])}"' if depth else "the top level"
                raise self.flaw(keys[:depth], f"{name} should be {'a list' if wanted is list else 'a table of keys'}")
            if depth == len(keys) or self.get(keys[: depth + 1]) is MISSING:
                self.syntax.locate(self.text, keys[:depth])
                return depth
            depth += 1

    def flaw(self, route: Route, what: str, advice: str = "Fix that line") -> Flaw:
        return Flaw(what, line_at(self.text, self.syntax.locate(self.text, route)), advice)

    def add(self, keys: Keys, key: str | None, value: Any) -> None:
        def grown(old: Any) -> Any:
            return [*(old or []), value] if key is None else {**(old or {}), key: value}

        self._accept(self.syntax.add(self._whole_lines(), keys, key, value, self.notes), keys, grown)

    def delete(self, route: Route) -> None:
        text = self.syntax.delete(self._whole_lines(), route, self.notes)
        self._accept(text, route[:-1], lambda old: _without(old, route[-1]))

    def extend(self, keys: Route, entries: Sequence[NewEntry]) -> None:
        """Appends to a container that is not empty, at the cost of one edit."""

        def grown(old: Any) -> Any:
            return [*old, *(value for _, value in entries)] if isinstance(old, list) else {**old, **dict(entries)}

        if entries:
            self._accept(self.syntax.extend(self._whole_lines(), keys, entries, self.notes), keys, grown)

    def delete_all_but_last(self, keys: Route, steps: Collection[str | int]) -> Route:
        """Of these children, at the cost of one edit. Gives the route of the last, whose container may go with it."""
        held, chosen = self.get(keys), set(steps)
        *going, last = (step for step in (held if isinstance(held, dict) else range(len(held))) if step in chosen)
        chosen.remove(last)

        def thinned(old: Any) -> Any:
            if isinstance(old, dict):
                return {key: value for key, value in old.items() if key not in chosen}
            return [value for index, value in enumerate(old) if index not in chosen]

        if going:
            self._accept(self.syntax.thin(self._whole_lines(), keys, going), keys, thinned)
        return (*keys, last if isinstance(held, dict) else last - len(going))

    def replace(self, keys: Keys, index: int, value: Any) -> None:
        self._accept(self.syntax.replace(self._whole_lines(), keys, index, value), (*keys, index), lambda _: value)

    def change(self, route: Route, value: Any) -> None:
        """Gives a key of a TOML file another value, where it stands."""
        start, flow = self.syntax.locate(self.text, route), self.syntax.flow
        end = (
            scan(flow.tokens, self.text, start).close + 1
            if self.text[start] in "[{"
            else self.syntax.scalar_end(self.text, start)
        )
        self._accept(
            self.text[:start] + flow.render(self.text, None, value, None) + self.text[end:], route, lambda _: value
        )

    def wrap(self, keys: Keys, key: str | None) -> None:
        """Turns a scalar into a list of one, or into a table with this one key."""
        start = self.syntax.locate(self._whole_lines(), keys)
        text = self.syntax.flow.wrap(self.text, start, self.syntax.scalar_end(self.text, start), key)
        self._accept(text, keys, lambda old: [old] if key is None else {key: old})

    def unwrap(self, keys: Keys) -> None:
        """Undoes `wrap`, unless the user has since laid the container out their own way."""
        start = self.syntax.locate(self.text, keys)
        text = self.syntax.flow.unwrap(self.text, start) if self.text[start] in "[{" else self.text
        if text != self.text:
            self._accept(text, keys, lambda old: next(iter(old.values() if isinstance(old, dict) else old)))

    def _whole_lines(self) -> str:
        if self.syntax.needs_last_newline(self.text):
            self.text = self._end_line(self.text)
        return self.text

    def _accept(self, text: str, route: Route, change: Callable[[Any], Any]) -> None:
        try:
            data = _parse(self.syntax, text)
        except Flaw:
            data = MISSING
        if not same(_hollowed(data, route), _hollowed(_updated(self.data, route, change), route)):
            name = f'"{dotted(route)}"' if route else "the file"
            advice = "Write it out plainly, with no alias or merge, and end the file with a newline"
            raise self.flaw(route, f"{name} cannot be edited without changing something else", advice)
        self.text, self.data = text, data
