"""TOML. `tomllib` judges the text; this module finds where each statement stands."""

import json
import re
import tomllib
from collections.abc import Collection, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from crosshook.editing.flow import Flow, NewEntry, Notes, Route, indent_at, note_key, scan, skip, token_pattern
from crosshook.editing.syntax import Syntax
from crosshook.editing.text import Flaw, line_at, line_end, line_start, with_blank_line

_ONE_LINE_STRING = r""""(?:[^"\\\n]++|\\.)*+"|'[^'\n]*+'"""
_STRING = r'"""(?:[^"\\]++|\\[\s\S]|"(?!""))*+"{3,5}' + r"|'''(?:[^']++|'(?!''))*+'{3,5}|" + _ONE_LINE_STRING
_BARE = r"[A-Za-z0-9_-]++"
_KEY_PART = re.compile(rf"{_BARE}|{_ONE_LINE_STRING}")
_KEY = re.compile(rf"(?:{_BARE}|{_ONE_LINE_STRING}|[ \t.]++)++")
_EQUALS = re.compile(r"=[ \t]*")
_SCALAR = re.compile(rf"{_STRING}|[^#\r\n]*+")
_NOTHING = re.compile(r"(?:\s++|#.*+)*+")
_STRING_OR_COMMENT = re.compile(rf"{_STRING}|(#[^\r\n]*+)")
_ERROR = re.compile(r"(.*) \(at (?:line (\d+), column \d+|end of document)\)", re.S)


def _read_key(text: str, start: int) -> tuple[tuple[str, ...], int]:
    end = skip(_KEY, text, start)
    parts = _KEY_PART.findall(text, start, end)
    return tuple(tomllib.loads(f"k = {part}")["k"] if part[0] in "\"'" else part for part in parts), end


def _key(*parts: str | int) -> str:
    return ".".join(part if re.fullmatch(_BARE, part) else _inline(part) for part in parts if isinstance(part, str))


def _inline(value: Any) -> str:
    if isinstance(value, dict):
        return "{ " + ", ".join(f"{_key(key)} = {_inline(inner)}" for key, inner in value.items()) + " }"
    if isinstance(value, list):
        return "[" + ", ".join(map(_inline, value)) + "]"
    return json.dumps(value, ensure_ascii=False, default=str).replace("\x7f", "\\u007f")


def _pair(key: str, value: Any) -> str:
    if not isinstance(value, str) or "\n" not in value:
        return f"{key} = {_inline(value)}\n"
    lines = "\n".join(_inline(line)[1:-1] for line in value.split("\n"))
    return f'{key} = """\n{lines}"""\n'


def _table(header: str, members: dict[str, Any]) -> str:
    return header + "\n" + "".join(_pair(_key(key), value) for key, value in members.items())


def _tables(route: Route, value: Any) -> str | None:
    """The value under headers of its own, where it has such a form."""
    if isinstance(value, list) and value and all(isinstance(element, dict) for element in value):
        return "\n".join(_table(f"[[{_key(*route)}]]", element) for element in value)
    if not isinstance(value, dict):
        return None
    deeper = _tables((*route, *value), *value.values()) if len(value) == 1 else None
    return deeper or _table(f"[{_key(*route)}]", value)


class _TomlFlow(Flow):
    tokens = token_pattern(r"#[^\r\n]*+", rf"""{_STRING}|[^\s"'#,\[\]{{}}]++""")

    def split_key(self, text: str, start: int) -> tuple[str, int]:
        parts, end = _read_key(text, start)
        return ".".join(parts), skip(_EQUALS, text, end)

    def render(self, text: str, key: str | None, value: Any, indent: str | None) -> str:
        return _inline(value) if key is None else f"{_key(key)} = {_inline(value)}"


class _Statement(NamedTuple):
    """A header or a pair, as whole lines. `route` counts the elements of arrays of tables."""

    route: Route
    table: Route
    start: int
    end: int
    value: int | None  # None for a header


@lru_cache(maxsize=2)
def _statements(text: str) -> list[_Statement]:
    found = []
    lengths: dict[Route, int] = {}
    table: Route = ()
    position = skip(_NOTHING, text, 0)
    while position < len(text):
        start = line_start(text, position)
        if text[position] == "[":
            is_array = text.startswith("[[", position)
            parts, position = _read_key(text, position + 1 + is_array)
            table, value = (), None
            for number, part in enumerate(parts, 1):
                table = (*table, part)
                if is_array and number == len(parts):
                    lengths[table] = lengths.get(table, 0) + 1
                if table in lengths:
                    table = (*table, lengths[table] - 1)
            route = table
        else:
            parts, position = _read_key(text, position)
            route, value = (*table, *parts), skip(_EQUALS, text, position)
            position = scan(_TomlFlow.tokens, text, value).close if text[value] in "[{" else skip(_SCALAR, text, value)
        position = line_end(text, position)
        found.append(_Statement(route, table, start, position, value))
        position = skip(_NOTHING, text, position)
    return found


@lru_cache(maxsize=2)
def _by_route(text: str) -> dict[Route, list[_Statement]]:
    found: dict[Route, list[_Statement]] = {}
    for statement in _statements(text):
        for depth in range(len(statement.route) + 1):
            found.setdefault(statement.route[:depth], []).append(statement)
    return found


def _under(text: str, route: Route) -> list[_Statement]:
    return _by_route(text).get(route, [])


def _after_siblings(text: str, route: Route, pairs: Sequence[NewEntry]) -> str | None:
    """None if the table at `route` has no line of its own yet."""
    last = next((each for each in reversed(_under(text, route)) if len(each.table) <= len(route)), None)
    if last is None:
        return None
    indent, lead = indent_at(text, last.start), route[len(last.table) :]
    new = "".join(indent + _pair(_key(*lead, str(key)), value) for key, value in pairs)
    return text[: last.end] + new + text[last.end :]


def _append(text: str, tables: str) -> str:
    return text + ("\n" if text else "") + tables


def _cut(text: str, statements: list[_Statement]) -> str:
    pieces, position = [], 0
    for statement in statements:
        start = with_blank_line(text, statement.start) if statement.value is None else statement.start
        pieces.append(text[position:start])
        position = statement.end
    return "".join(pieces) + text[position:]


def with_comments_above(text: str, route: Route) -> str:
    """Repeats the comments within these statements on lines of their own, which stay when the statements are cut."""
    for statement in reversed(_under(text, route)):
        comments = filter(None, _STRING_OR_COMMENT.findall(text, statement.start, statement.end))
        text = text[: statement.start] + "".join(f"{comment}\n" for comment in comments) + text[statement.start :]
    return text


class TomlSyntax(Syntax):
    flow = _TomlFlow()

    def parse(self, text: str) -> Any:
        try:
            return tomllib.loads(text)
        except ValueError as error:
            match = _ERROR.fullmatch(str(error))
            what = match[1] if match else str(error)
            line = int(match[2]) if match and match[2] else line_at(text, len(text.rstrip()))
            if twice := re.fullmatch(r"Cannot declare \((.*?),?\) twice", what):
                name = twice[1].replace("', '", ".").strip("'")
                what = f"[{name}] is already declared above, so these keys belong there"
            raise Flaw(f"not valid TOML: {what[0].lower()}{what[1:]}", line) from None

    def locate(self, text: str, route: Route) -> int:
        inline = self._inline_at(text, route)
        return inline if inline is not None else next((statement.start for statement in _under(text, route)), 0)

    def add(self, text: str, route: Route, key: str | None, value: Any, notes: Notes) -> str:
        inline = self._inline_at(text, route)
        if inline is not None:
            return self.flow.add(text, inline, key, value, notes, note_key(route))
        element = max((at + 1 for at, step in enumerate(route) if isinstance(step, int)), default=0)
        if element and key is not None:  # a header would belong to the list's last table
            last = next(
                each for each in reversed(_under(text, route[:element])) if route[: len(each.table)] == each.table
            )
            pair = _pair(_key(*route[len(last.table) :], key), value)
            return text[: last.end] + indent_at(text, last.start) + pair + text[last.end :]
        tables = _tables(route, [value]) if key is None else _tables((*route, key), value)
        if tables is not None:
            return _append(text, tables)
        if key is None:
            raise Flaw(f'"{_key(*route)}" is a list of tables, not of values', line_at(text, self.locate(text, route)))
        if grown := _after_siblings(text, route, [(key, value)]):
            return grown
        if not route:
            return _pair(_key(key), value) + text
        notes[note_key(route)] = ""  # the table was only implied, so its header is ours
        return _append(text, _table(f"[{_key(*route)}]", {key: value}))

    def delete(self, text: str, route: Route, notes: Notes) -> str:
        parent = route[:-1]
        inline = self._inline_at(text, parent)
        if inline is not None:
            return self.flow.delete(text, inline, route[-1], notes, note_key(parent))
        text = _cut(text, _under(text, route))
        own = [statement for statement in _under(text, parent) if statement.table == parent]
        if len(own) == 1 and own[0].value is None and notes.pop(note_key(parent), None) is not None:
            return _cut(text, own)
        return text

    def extend(self, text: str, route: Route, entries: Sequence[NewEntry], notes: Notes) -> str:
        inline = self._inline_at(text, route)
        if inline is not None:
            return self.flow.extend(text, inline, entries)
        tables = [_tables(route, [value]) if key is None else _tables((*route, key), value) for key, value in entries]
        pairs = [entry for entry, table in zip(entries, tables, strict=True) if table is None]
        if pairs:
            text = self.add(text, route, *pairs[0], notes)
            text = _after_siblings(text, route, pairs[1:]) or text
        return _append(text, "\n".join(filter(None, tables))) if any(tables) else text

    def thin(self, text: str, route: Route, steps: Collection[str | int]) -> str:
        inline = self._inline_at(text, route)
        if inline is not None:
            return self.flow.thin(text, inline, steps)
        going = {(*route, step) for step in steps}
        return _cut(text, [statement for statement in _statements(text) if statement.route[: len(route) + 1] in going])

    def replace(self, text: str, route: Route, index: int, value: Any) -> str:
        inline = self._inline_at(text, route)
        if inline is not None:
            return self.flow.replace(text, inline, index, value)
        header, *rest = _under(text, (*route, index))
        text = _cut(text, rest)
        return text[: header.end] + _table("", value)[1:] + text[header.end :]

    def scalar_end(self, text: str, start: int) -> int:
        return skip(self.flow.tokens, text, start)

    def _inline_at(self, text: str, route: Route) -> int | None:
        """Where the value starts, if it stands to the right of an equals sign."""
        for depth in range(1, len(route) + 1):
            for statement in _under(text, route[:depth])[:1]:
                if statement.value is not None and len(statement.route) == depth:
                    return self.flow.locate(text, statement.value, route[depth:])
        return None
