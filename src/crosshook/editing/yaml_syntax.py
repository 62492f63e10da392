"""YAML. ruamel.yaml judges the text; this module finds where entries stand by their indentation."""

import json
import re
from collections.abc import Collection, Sequence
from functools import lru_cache
from typing import Any

from crosshook.editing.flow import (
    Flow,
    NewEntry,
    Notes,
    Route,
    duplicate_key,
    note_key,
    out_of_reach,
    skip,
    token_pattern,
)
from crosshook.editing.syntax import MAX_DEPTH, Syntax
from crosshook.editing.text import Flaw, line_end, line_start

MAX_CHARACTERS = 1024 * 1024

_QUOTED = r""""(?:[^"\\]++|\\[\s\S])*+"|'(?:[^']++|'')*+'"""
_KEY = re.compile(rf"({_QUOTED})[ \t]*+:|((?:[^:\n]++|:(?=[^\s,\]}}]))++):")
_CONTENT_LINE = re.compile(r"^( *+)(?![ \t]*+(?:#|\r?$))(.*)", re.M)
_COMMENT_LINE = re.compile(r"^[ \t]*+#.*\n", re.M)
_DASH = re.compile(r"-(?:\s|$)")
_NOTHING = re.compile(r"(?:\s++|#.*+)*+")
_PREAMBLE = re.compile(r"(?:\s++|#.*+|^%.*+|^---(?=\s))*+", re.M)
_DOCUMENT_END = re.compile(r"^\.\.\.(?=\s|\Z)", re.M)
_PROPERTIES = re.compile(r"(?:[ \t]*+[&!]\S*+)*+")
_NULL = re.compile(r"[ \t]++(?:~|null|Null|NULL)(?=\s)")
_SCALAR = re.compile(rf"{_QUOTED}|\S++(?:[ \t]++[^\s#]\S*+)*+")
_PLAIN = re.compile(r"[A-Za-z_][\w./-]*", re.A)
# Agents read YAML 1.1, where these are not strings.
_WORDS = {"y", "n", "yes", "no", "on", "off", "true", "false", "null"}
# The usual .aider.conf.yml of our making. Reading it here spares `sync --check` the import of a YAML parser.
_ONE_LIST_OF_FILES = re.compile(r"([a-z]{1,40}):\n((?:  - [A-Za-z]+\.md\n)+)")
_UNPRINTABLE = "[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]"


def _load(text: str) -> Any:
    from crosshook.editing.yaml_loading import load

    return load(text)


def _name(key: re.Match[str]) -> str:
    if not key[1]:
        return key[2].rstrip()
    return str(_load(key[1])) if re.search(r"\\|''", key[1]) else key[1][1:-1]


def _inline(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_inline(key)}: {_inline(inner)}" for key, inner in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(_inline, value)) + "]"
    if isinstance(value, str) and _PLAIN.fullmatch(value) and value.lower() not in _WORDS:
        return value
    quoted = json.dumps(value, ensure_ascii=False, default=str)
    return re.sub(_UNPRINTABLE, lambda match: f"\\u{ord(match[0]):04x}", quoted)


def _lines(key: str | None, value: Any, unit: int) -> list[str]:
    """An entry in block style, not yet indented."""
    lead = "-" if key is None else _inline(key) + ":"
    if not value or not isinstance(value, dict | list):
        return [f"{lead} {_inline(value)}"]
    entries = value.items() if isinstance(value, dict) else ((None, element) for element in value)
    inner = [line for name, member in entries for line in _lines(name, member, unit)]
    if key is None:
        return ["- " + inner[0], *("  " + line for line in inner[1:])]
    return [lead, *(" " * unit + line for line in inner)]


@lru_cache(maxsize=1)
def _unit(text: str) -> int:
    return next((len(line[1]) for line in _CONTENT_LINE.finditer(text) if line[1]), 2)


def _block(text: str, column: int, key: str | None, value: Any) -> str:
    return "".join(f"{' ' * column}{line}\n" for line in _lines(key, value, _unit(text)))


class _YamlFlow(Flow):
    tokens = token_pattern(r"(?<!\S)#[^\r\n]*+", rf"{_QUOTED}|:|[^\s,\[\]{{}}]++")

    def split_key(self, text: str, start: int) -> tuple[str, int]:
        match = _KEY.match(text, start)
        if match is None:
            return "", start
        return _name(match), skip(_NOTHING, text, match.end())

    def render(self, text: str, key: str | None, value: Any, indent: str | None) -> str:
        return _inline(value) if key is None else f"{_inline(key)}: {_inline(value)}"


class _Entry:
    """A block's `key: value` or `- value` as whole lines, or the document. Its value lies in `body` to `end`."""

    def __init__(self, start: int, body: int, end: int, column: int, key: str | None = None) -> None:
        self.start, self.body, self.end, self.column, self.key = start, body, end, column, key


@lru_cache(maxsize=8)
def _entries(text: str, parent: _Entry) -> list[_Entry]:
    found: list[_Entry] = []
    first = parent.body if parent.column < 0 else line_end(text, parent.body)
    for line in _CONTENT_LINE.finditer(text, first, parent.end):
        column, is_dash = len(line[1]), bool(_DASH.match(line[2]))
        last = found[-1] if found else None
        if last and (column > last.column or line[2][0] in "]}" or (is_dash and last.key is not None)):
            last.end = line.end() + 1
            continue
        key = None if is_dash else _KEY.match(text, line.start(2))
        name = None if is_dash else "" if key is None else _name(key)
        found.append(_Entry(line.start(), key.end() if key else line.start(2) + 1, line.end() + 1, column, name))
    return found


@lru_cache(maxsize=8)
def _by_key(text: str, parent: _Entry) -> dict[str | None, list[_Entry]]:
    found: dict[str | None, list[_Entry]] = {}
    for entry in _entries(text, parent):
        found.setdefault(entry.key, []).append(entry)
    return found


@lru_cache(maxsize=1)
def _document(text: str) -> _Entry:
    first = skip(_PREAMBLE, text, 0)
    ending = _DOCUMENT_END.search(text)
    bracketed = text.startswith(("{", "["), first)
    return _Entry(0, first if bracketed else line_start(text, first), ending.start() if ending else len(text), -1)


def _past_deeper_comments(text: str, entry: _Entry) -> int:
    """Such lines may be the end of a block scalar, and otherwise still belong with the entry."""
    deeper = re.compile(rf"(?:(?:[ \t\r]*+\n)*+ {{{entry.column + 1},}}+#.*\n)*+")
    return skip(deeper, text, entry.end)


class YamlSyntax(Syntax):
    flow = _YamlFlow()
    null_is_empty = True

    def parse(self, text: str) -> Any:
        if len(text) > MAX_CHARACTERS:
            raise Flaw(f"the file is over the limit of {MAX_CHARACTERS >> 20} MiB for YAML", advice="Make it smaller")
        if re.search(rf"(?:[\[{{]\s*+){{{MAX_DEPTH + 1}}}", text):  # the parser is quadratic in open brackets
            raise self.too_deep(text)
        listed = _ONE_LIST_OF_FILES.fullmatch(text)
        if listed and listed[1] not in _WORDS:
            return {listed[1]: listed[2].split()[1::2]}
        value = _load(text)
        return {} if value is None else value

    def locate(self, text: str, route: Route) -> int:
        entry, inline = self._walk(text, route)
        return inline if inline is not None else min(self._value_start(text, entry), max(entry.end - 1, 0))

    def add(self, text: str, route: Route, key: str | None, value: Any, notes: Notes) -> str:
        parent, inline = self._walk(text, route)
        if inline is not None:
            return self.flow.add(text, inline, key, value, notes, note_key(route))
        if _entries(text, parent):
            return self.extend(text, route, [(key, value)], notes)
        new = _block(text, parent.column + _unit(text) if route else 0, key, value)
        null = _NULL.match(text, parent.body)
        if null is None:
            return text[: parent.end] + new + text[parent.end :]
        notes[note_key(route)] = null[0]
        return text[: parent.body] + text[null.end() : parent.end] + new + text[parent.end :]

    def delete(self, text: str, route: Route, notes: Notes) -> str:
        parent, inline = self._walk(text, route[:-1])
        note = note_key(route[:-1])
        if inline is not None:
            return self.flow.delete(text, inline, route[-1], notes, note)
        entry = self._entry(text, parent, route[-1])
        null = notes.pop(note, "") if len(_entries(text, parent)) == 1 else ""
        kept = "".join(_COMMENT_LINE.findall(text, entry.start, entry.end))
        return text[: parent.body] + null + text[parent.body : entry.start] + kept + text[entry.end :]

    def extend(self, text: str, route: Route, entries: Sequence[NewEntry], notes: Notes) -> str:
        parent, inline = self._walk(text, route)
        if inline is not None:
            return self.flow.extend(text, inline, entries)
        last = _entries(text, parent)[-1]
        position = _past_deeper_comments(text, last)
        return text[:position] + "".join(_block(text, last.column, *entry) for entry in entries) + text[position:]

    def thin(self, text: str, route: Route, steps: Collection[str | int]) -> str:
        parent, inline = self._walk(text, route)
        if inline is not None:
            return self.flow.thin(text, inline, steps)
        pieces, position = [], 0
        for entry in sorted((self._entry(text, parent, step) for step in steps), key=lambda entry: entry.start):
            pieces += [text[position : entry.start], *_COMMENT_LINE.findall(text, entry.start, entry.end)]
            position = entry.end
        return "".join(pieces) + text[position:]

    def replace(self, text: str, route: Route, index: int, value: Any) -> str:
        parent, inline = self._walk(text, route)
        if inline is not None:
            return self.flow.replace(text, inline, index, value)
        entry = self._entry(text, parent, index)
        kept = "".join(_COMMENT_LINE.findall(text, entry.start, entry.end))
        return text[: entry.start] + kept + _block(text, entry.column, None, value) + text[entry.end :]

    def scalar_end(self, text: str, start: int) -> int:
        return skip(_SCALAR, text, start)

    def _walk(self, text: str, route: Route) -> tuple[_Entry, int | None]:
        """The last block entry on the route, and where the value starts if it is in brackets."""
        entry = _document(text)
        for depth in range(len(route) + 1):
            start = self._value_start(text, entry)
            if start < entry.end and text[start] in "[{":
                return entry, self.flow.locate(text, start, route[depth:])
            if depth < len(route):
                entry = self._entry(text, entry, route[depth])
        return entry, None

    @staticmethod
    def _value_start(text: str, entry: _Entry) -> int:
        return skip(_NOTHING, text, skip(_PROPERTIES, text, entry.body))

    @staticmethod
    def _entry(text: str, parent: _Entry, step: str | int) -> _Entry:
        found = (
            _entries(text, parent)[step : step + 1] if isinstance(step, int) else _by_key(text, parent).get(step, [])
        )
        if len(found) > 1:
            raise duplicate_key(text, found[1].start, step)
        if not found:
            raise out_of_reach(text, parent.body, step)
        return found[0]
