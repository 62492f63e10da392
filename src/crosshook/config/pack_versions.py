"""Orders version tags. They are git's free text, so neither a strict semver nor a PEP 440 reader takes them all."""

import re
from collections.abc import Iterable
from typing import NamedTuple

_TAG = re.compile(
    r"(?P<prefix>(.*/)?(.*?[@_-])??)[vV]?(?P<numbers>\d{4}-\d\d-\d\d(\.\d+)*|\d+(\.\d+)*)"
    r"(?P<pre>(-|[._]?(?=[A-Za-z]))[\w.-]+)?(\+[\w.-]+)?",
    re.A,
)
_COMMIT = re.compile(r"[0-9a-fA-F]{7,64}")
_DAY = re.compile(r"20\d\d[01]\d[0-3]\d")
_FIRST_YEAR = 2000


class Version(NamedTuple):
    """Only those of one `series` can be compared: `docs/v9` and `2027.1` are no later than `v3`."""

    series: tuple[str, int]
    numbers: tuple[int, ...]
    is_final: bool
    pre_release: tuple[tuple[str, int], ...]


def is_a_commit_id(rev: str) -> bool:
    return bool(_COMMIT.fullmatch(rev))


def version_of(tag: str) -> Version | None:
    found = _TAG.fullmatch(tag.removeprefix("refs/tags/"))
    if not found or (is_a_commit_id(tag) and not _DAY.fullmatch(tag)):
        return None
    numbers = [int(each) for each in re.split(r"[.-]", found["numbers"])]
    date_digits = len(str(numbers[0])) if numbers[0] >= _FIRST_YEAR else 0
    while numbers and not numbers[-1]:
        numbers.pop()
    words = re.findall(r"\d+|[a-z]+", (found["pre"] or "").lower())
    pre_release = tuple(("", int(word)) if word.isdigit() else (word, 0) for word in words)
    return Version((found["prefix"], date_digits), tuple(numbers), not found["pre"], pre_release)


def is_at_least(tag: str, least: str) -> bool:
    have, want = version_of(tag), version_of(least)
    return bool(have and want and have.series == want.series and have >= want)


def newest(tags: Iterable[str], *, after: str | None = None) -> str | None:
    """A pre-release is offered only to one who is on a pre-release, and only while no later release is out."""
    floor = version_of(after) if after else None
    versions = [(version, tag) for tag in tags if (version := version_of(tag))]
    if floor:
        versions = [(version, tag) for version, tag in versions if version.series == floor.series and version > floor]
    releases = [(version, tag) for version, tag in versions if version.is_final]
    offered = releases or (versions if floor and not floor.is_final else [])
    return max(offered)[1] if offered else None
