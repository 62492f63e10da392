"""Reads the conflict markers that git leaves in a file."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from crosshook.editing.text import line_at

_MARKER = re.compile(r"^(?:(?:<{7,}|\|{7,}|>{7,})(?: .*)?|={7,})\r?(?:\n|\Z)", re.M)
_MAY_FOLLOW = {"": "<", "<": "|=", "|": "=", "=": ">"}


class Sides(NamedTuple):
    """The text with each conflict settled one way. `base` is None unless the markers show it, as diff3's do."""

    here: str
    there: str
    base: str | None


def _conflicts(text: str) -> Iterator[tuple[int, int, Sides]]:
    """Where each starts and ends, and what it holds. A marker that is out of order is ordinary text."""
    markers: list[re.Match[str]] = []
    for marker in _MARKER.finditer(text):
        if marker[0][0] in _MAY_FOLLOW[markers[-1][0][0] if markers else ""]:
            markers.append(marker)
            if marker[0][0] == ">":
                here, *base, there = (text[above.end() : below.start()] for above, below in pairwise(markers))
                yield markers[0].start(), marker.end(), Sides(here, there, base[0] if base else None)
                markers = []


def first_marker(text: str) -> int | None:
    """The line on which the first conflict starts."""
    found = next(_conflicts(text), None) if "\n>>>>>>>" in text else None
    return line_at(text, found[0]) if found else None


def is_conflicted(data: bytes | None) -> bool:
    return data is not None and b"<<<<<<<" in data and first_marker(data.decode("utf-8-sig", "replace")) is not None


def sides(text: str) -> Sides:
    conflicts = list(_conflicts(text))

    def side(name: str) -> str:
        pieces, done = [], 0
        for start, end, held in conflicts:
            pieces += [text[done:start], getattr(held, name)]
            done = end
        return "".join(pieces) + text[done:]

    shows_base = all(held.base is not None for _, _, held in conflicts)
    return Sides(side("here"), side("there"), side("base") if shows_base else None)
