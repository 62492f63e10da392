"""Splices bracketed, comma-separated containers: all of JSON, and the inline forms of TOML and YAML.

Adding and removing are exact inverses, but for the space inside an empty container, which goes into `notes`.
"""

import json
import re
from abc import ABC, abstractmethod
from bisect import bisect
from collections.abc import Collection, Sequence
from functools import lru_cache
from typing import Any

from crosshook.editing.text import Flaw, line_at, line_start

Route = tuple[str | int, ...]
Notes = dict[str, str]
NewEntry = tuple[str | None, Any]  # a member, or with no key an element

_SPACE = re.compile(r"[ \t\r\n]*")
_INDENT = re.compile(r"[ \t]*")


def dotted(route: Route) -> str:
    return ".".join(str(step) for step in route)


def note_key(route: Route) -> str:
    return json.dumps(route, ensure_ascii=False)


def skip(pattern: re.Pattern[str], text: str, position: int) -> int:
    match = pattern.match(text, position)
    return match.end() if match else position


def indent_at(text: str, position: int) -> str:
    start = line_start(text, position)
    return text[start : skip(_INDENT, text, start)]


def duplicate_key(text: str, position: int, key: object) -> Flaw:
    return Flaw(f'the key "{key}" is given twice', line_at(text, position), "Merge the two")


def out_of_reach(text: str, position: int, key: object) -> Flaw:
    what = f'"{key}" is written in a form that cannot be edited safely'
    return Flaw(what, line_at(text, position), "Write it out plainly, with no alias, merge or dotted key")


class Child:
    def __init__(self, start: int, end: int) -> None:
        self.start, self.end = start, end
        self.comma: int | None = None


class Container:
    def __init__(self, start: int) -> None:
        self.start, self.close = start, 0
        self.tail = start + 1  # where the white space before the closing bracket starts
        self.children: list[Child] = []
        self.comments: list[tuple[int, int]] = []
        self.members: dict[str, list[tuple[int, int]]] = {}  # filled when a key is first looked for


@lru_cache(maxsize=8)
def scan(tokens: re.Pattern[str], text: str, start: int) -> Container:
    """The container that opens at `start`, in text that is known to parse."""
    found = Container(start)
    child: Child | None = None
    depth = 0
    for token in tokens.finditer(text, start + 1):
        kind = token.lastgroup
        if kind == "close" and depth == 0:
            found.close = token.start()
            return found
        found.tail = token.end()
        if kind == "comment":
            found.comments.append(token.span())
        elif kind == "comma" and depth == 0 and child:
            child.comma, child = token.start(), None
        else:
            depth += (kind == "open") - (kind == "close")
            if child is None:
                child = Child(*token.span())
                found.children.append(child)
            child.end = token.end()
    raise Flaw("this bracket is never closed", line_at(text, start))


def token_pattern(comment: str, word: str) -> re.Pattern[str]:
    return re.compile(rf"(?P<comment>{comment})|(?P<open>[\[{{])|(?P<close>[\]}}])|(?P<comma>,)|{word}")


class Flow(ABC):
    """One language's bracketed syntax. `start` is always the position of a value, and `route` leads on from it."""

    tokens: re.Pattern[str]

    @abstractmethod
    def split_key(self, text: str, start: int) -> tuple[str, int]:
        """The key of the member at `start`, and where its value starts."""

    @abstractmethod
    def render(self, text: str, key: str | None, value: Any, indent: str | None) -> str:
        """A member or an element: on one line when `indent` is None, else free to take several."""

    def fill_indent(self, text: str, container: Container) -> str | None:
        """The indent of an empty container's first child, or None to keep it on the bracket's line."""
        return None

    def gap(self, text: str) -> str:
        return " "

    def locate(self, text: str, start: int, route: Route) -> int:
        for step in route:
            container = self._container(text, start)
            start = self._child(text, container, step)[1]
        return start

    def add(self, text: str, start: int, key: str | None, value: Any, notes: Notes, note: str) -> str:
        container = self._container(text, start)
        tail = container.tail
        commented = self._after_line_comment(text, container, tail)
        if not container.children:
            space = text[tail : container.close]
            notes.pop(note, None)
            if space:
                notes[note] = space
            outer = indent_at(text, start)
            indent = self.fill_indent(text, container) or (outer + "  " if commented else None)
            new = self.render(text, key, value, indent)
            return text[:tail] + (new if indent is None else f"\n{indent}{new}\n{outer}") + text[container.close :]
        return self.extend(text, start, [(key, value)])

    def extend(self, text: str, start: int, entries: Sequence[NewEntry]) -> str:
        """Appends to a container that is not empty."""
        container = self._container(text, start)
        tail, last = container.tail, container.children[-1]
        commented = self._after_line_comment(text, container, tail)
        own_line = not text[line_start(text, last.start) : last.start].strip(" \t,")
        indent = indent_at(text, last.start) if own_line or commented else None
        lead = self.gap(text) if indent is None else "\n" + indent
        new = ",".join(lead + self.render(text, key, value, indent) for key, value in entries)
        if last.comma is not None:
            return text[:tail] + new + "," + text[tail:]
        return text[: last.end] + "," + text[last.end : tail] + new + text[tail:]

    def delete(self, text: str, start: int, step: str | int, notes: Notes, note: str) -> str:
        container = self._container(text, start)
        index, _ = self._child(text, container, step)
        child = container.children[index]
        kept = self._comments_in(text, container, child)
        rest = text[child.end :] if child.comma is None else text[child.end : child.comma] + text[child.comma + 1 :]
        head = text[: child.start]
        if index < len(container.children) - 1:
            return head + kept + rest.lstrip(" \t\r\n")
        trimmed = head.rstrip(" \t\r\n")
        space = rest[: skip(_SPACE, rest, 0)]
        commented = bool(kept) or self._after_line_comment(text, container, len(trimmed))
        if index == 0 and rest[len(space)] in "]}":
            restored = notes.pop(note, "")
            if not commented or "\n" in restored:
                rest, space = restored + rest[len(space) :], restored
        head = (head + kept).rstrip(" \t\r\n") if kept else self._trim(head, container, trimmed)
        if commented and "\n" not in space:
            head += "\n"
        comma = container.children[index - 1].comma if index and child.comma is None else None
        return (head if comma is None else head[:comma] + head[comma + 1 :]) + rest

    def thin(self, text: str, start: int, steps: Collection[str | int]) -> str:
        """Deletes children, each of which has one after it that stays."""
        container = self._container(text, start)
        pieces, position = [], 0
        for index in sorted(self._child(text, container, step)[0] for step in steps):
            child = container.children[index]
            assert child.comma is not None
            between = text[child.end : child.comma].lstrip(" \t\r\n")
            pieces += [text[position : child.start], self._comments_in(text, container, child), between]
            position = child.comma + 1 if between else skip(_SPACE, text, child.comma + 1)
        return "".join(pieces) + text[position:]

    def replace(self, text: str, start: int, index: int, value: Any) -> str:
        container = self._container(text, start)
        child = container.children[index]
        indent = indent_at(text, child.start) if "\n" in text[child.start : child.end] else None
        new = self._comments_in(text, container, child) + self.render(text, None, value, indent)
        return text[: child.start] + new + text[child.end :]

    def wrap(self, text: str, start: int, end: int, key: str | None) -> str:
        """Makes the scalar between `start` and `end` the only child of a container, keeping its spelling."""
        if key is None:
            return f"{text[:start]}[{text[start:end]}]{text[end:]}"
        member = self.render(text, key, 0, None).removesuffix("0")
        return f"{text[:start]}{{{member}{text[start:end]}}}{text[end:]}"

    def unwrap(self, text: str, start: int) -> str:
        container = self._container(text, start)
        if container.comments:
            return text
        child = container.children[0]
        value = child.start if text[start] == "[" else self.split_key(text, child.start)[1]
        return text[:start] + text[value : child.end] + text[container.close + 1 :]

    def _container(self, text: str, start: int) -> Container:
        if text[start] not in "[{":
            raise out_of_reach(text, start, "this value")
        return scan(self.tokens, text, start)

    def _child(self, text: str, container: Container, step: str | int) -> tuple[int, int]:
        """The child's index, and where its value starts."""
        if isinstance(step, int):
            return step, container.children[step].start
        for index, child in () if container.members else enumerate(container.children):
            key, value = self.split_key(text, child.start)
            container.members.setdefault(key, []).append((index, value))
        found = container.members.get(step, [])
        if len(found) > 1:
            raise duplicate_key(text, container.children[found[1][0]].start, step)
        if not found:
            raise out_of_reach(text, container.start, step)
        return found[0]

    @staticmethod
    def _trim(head: str, container: Container, trimmed: str) -> str:
        """Drops the space before a child, but not the spaces that end a comment."""
        return head[: max([len(trimmed), *(end for _, end in container.comments if end <= len(head))])]

    @staticmethod
    def _after_line_comment(text: str, container: Container, position: int) -> bool:
        return any(start < position <= end and not text.startswith("/*", start) for start, end in container.comments)

    @staticmethod
    def _comments_in(text: str, container: Container, child: Child) -> str:
        """We write no comments, so any inside our value are the user's, and outlive it."""
        first, last = (bisect(container.comments, (position,)) for position in (child.start, child.end))
        return "".join(
            f"{text[start:end]}\n{indent_at(text, child.start)}" for start, end in container.comments[first:last]
        )
