"""JSON with comments and trailing commas."""

import json
import re
from collections.abc import Collection, Sequence
from functools import lru_cache
from typing import Any

from crosshook.editing.flow import Container, Flow, NewEntry, Notes, Route, indent_at, note_key, skip, token_pattern
from crosshook.editing.syntax import Syntax
from crosshook.editing.text import Flaw, line_at

# Strings and comments match even when never closed, so that no search starts over: time stays linear.
_STRING = r'"(?:[^"\\\n]++|\\.)*+"?'
_COMMENT = r"//[^\r\n]*+|/\*(?s:.*?)(?:\*/|\Z)"
_COMMENTS = re.compile(rf"{_STRING}|(?P<extra>{_COMMENT})")
_TRAILING_COMMAS = re.compile(rf"{_STRING}|[\[{{]\s*+,|(?P<extra>,)(?=\s*+[\]}}])")
_NOTHING = re.compile(rf"(?:[ \t\r\n]++|{_COMMENT})*+")
_NOT_A_NUMBER = re.compile(rf"{_STRING}|(?P<bad>NaN|Infinity|\d{{4000}})")
_FIRST_INDENT = re.compile(r'^[ \t]++(?=")', re.M)
_TIGHT = re.compile(rf"\s*\{{{_STRING}:\S")
_ROOT_NOTE = "root"
TRAILING_COMMA = "trailing comma"


def _blank(match: re.Match[str]) -> str:
    """Spaces of the same shape, so that the standard parser's positions hold for the real text."""
    extra = match["extra"]
    if extra is None or (extra.startswith("/*") and not extra[2:].endswith("*/")):
        return match[0]
    return "\n".join(" " * len(line) for line in extra.split("\n"))


def liberties(text: str) -> dict[str, int]:
    """What the text has that strict JSON forbids, each with the line of the first."""
    try:
        json.loads(text)
    except (ValueError, RecursionError):
        searches = {
            "comment": _COMMENTS.finditer(text),
            TRAILING_COMMA: _TRAILING_COMMAS.finditer(_COMMENTS.sub(_blank, text)),
        }
        firsts = {name: next((match for match in found if match["extra"]), None) for name, found in searches.items()}
        return {name: line_at(text, match.start()) for name, match in firsts.items() if match}
    return {}


def _refuse_constant(name: str) -> None:
    raise ValueError(name)


def _root(text: str) -> int:
    return skip(_NOTHING, text, 0)


class _JsonFlow(Flow):
    tokens = token_pattern(_COMMENT, rf'{_STRING}|[^\s"/,\[\]{{}}]++')

    def split_key(self, text: str, start: int) -> tuple[str, int]:
        key, end = json.JSONDecoder().raw_decode(text, start)
        return key, skip(_NOTHING, text, skip(_NOTHING, text, end) + 1)

    def render(self, text: str, key: str | None, value: Any, indent: str | None) -> str:
        gap = self.gap(text) if indent is None else " "
        name = "" if key is None else f"{json.dumps(key, ensure_ascii=False)}:{gap}"
        if indent is None:
            return name + json.dumps(value, ensure_ascii=False, separators=("," + gap, ":" + gap))
        return name + json.dumps(value, ensure_ascii=False, indent=self._unit(text)).replace("\n", "\n" + indent)

    def fill_indent(self, text: str, container: Container) -> str | None:
        if container.start == _root(text) or "\n" in text.strip():
            return indent_at(text, container.start) + self._unit(text)
        return None

    def gap(self, text: str) -> str:
        return "" if _TIGHT.match(text) else " "

    @staticmethod
    @lru_cache(maxsize=1)
    def _unit(text: str) -> str:
        match = _FIRST_INDENT.search(text, _root(text))
        return match[0] if match else "  "


class JsonSyntax(Syntax):
    flow = _JsonFlow()

    def parse(self, text: str) -> Any:
        try:
            return json.loads(text, parse_constant=_refuse_constant)
        except ValueError:
            plain = _TRAILING_COMMAS.sub(_blank, _COMMENTS.sub(_blank, text))
        try:
            return json.loads(plain, parse_constant=_refuse_constant) if plain.strip(" \t\r\n") else {}
        except json.JSONDecodeError as error:
            what = error.msg.removesuffix(" at").removesuffix(" starting")
            raise Flaw(f"not valid JSON: {what[0].lower()}{what[1:]} at column {error.colno}", error.lineno) from None
        except ValueError:
            position = next((match.start() for match in _NOT_A_NUMBER.finditer(plain) if match["bad"]), 0)
            raise Flaw("not valid JSON: this is not a usable number", line_at(text, position)) from None

    def locate(self, text: str, route: Route) -> int:
        return self.flow.locate(text, _root(text), route)

    def add(self, text: str, route: Route, key: str | None, value: Any, notes: Notes) -> str:
        if self.needs_last_newline(text):
            text += "{}\n"
            notes[_ROOT_NOTE] = ""
        return self.flow.add(text, self.locate(text, route), key, value, notes, note_key(route))

    def delete(self, text: str, route: Route, notes: Notes) -> str:
        return self.flow.delete(text, self.locate(text, route[:-1]), route[-1], notes, note_key(route[:-1]))

    def extend(self, text: str, route: Route, entries: Sequence[NewEntry], notes: Notes) -> str:
        return self.flow.extend(text, self.locate(text, route), entries)

    def thin(self, text: str, route: Route, steps: Collection[str | int]) -> str:
        return self.flow.thin(text, self.locate(text, route), steps)

    def replace(self, text: str, route: Route, index: int, value: Any) -> str:
        return self.flow.replace(text, self.locate(text, route), index, value)

    def scalar_end(self, text: str, start: int) -> int:
        return skip(self.flow.tokens, text, start)

    def needs_last_newline(self, text: str) -> bool:
        return _root(text) == len(text)

    def drop_root(self, text: str, notes: Notes) -> str:
        start = _root(text)
        if _ROOT_NOTE in notes and text.startswith("{}", start):
            return text[:start] + text[start + 2 :].removeprefix("\n")
        return text
