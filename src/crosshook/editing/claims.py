"""What a feature may ask of a file. Every `path` is absolute."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

Keys = tuple[str, ...]


class OwnedFile(NamedTuple):
    """The whole file is ours.

    A different file that we have no record of is refused, unless it lies in the ledger's folder or `adopt` is set.
    A file that says the same in another layout is left as it is, unless `exact` is set, as for one that a hash pins.
    """

    path: Path
    data: bytes
    executable: bool = False
    adopt: bool = False
    source: str = ""  # the file that it is generated from, for whoever edits it
    exact: bool = False


class Item(NamedTuple):
    """An element appended to the list at `keys`.

    With `marker`, any element whose text holds the marker is ours, and is replaced where it stands. Without it, an
    equal element that the user already had stays theirs. With `shorthand`, a string at `keys` means a list of one.
    """

    path: Path
    keys: Keys
    value: Any
    marker: str | None = None
    shorthand: bool = False


class Member(NamedTuple):
    """The key `keys[-1]`, appended to its table. An equal one of the user's stays theirs.

    A different one is an error, or is left alone with `keep_theirs`; so `[]` with `keep_theirs` only asks that the
    list exist, and items may go into it. `ordered` is for tables whose order has meaning:
    such members are kept last, in the order claimed. With `shorthand`, a string in place of a table means
    `{shorthand: string}`. With `extensible`, the value is a table, and keys that the user adds to ours stay.
    """

    path: Path
    keys: Keys
    value: Any
    keep_theirs: bool = False
    ordered: bool = False
    shorthand: str | None = None
    extensible: bool = False


class Block(NamedTuple):
    """Text between `<!-- crosshook:begin -->` and `<!-- crosshook:end -->`, first put at the end of the file."""

    path: Path
    text: str
    source: str = ""  # the file that it is generated from, which its first line then names


Claim = OwnedFile | Item | Member | Block


class Change(NamedTuple):
    """One file's bytes before and after; `None` means that there is no file."""

    path: Path
    before: bytes | None
    after: bytes | None
    executable: bool = False


class Contribution(NamedTuple):
    """`notes` are for the user to read. A finding, such as a rule that cannot be expressed, makes the exit code 1."""

    claims: list[Claim]
    notes: list[str]
    findings: list[str]
    advisory: bool = False  # no note is about a gate, so they need repeating only when the claimed files change
    copies: Sequence[tuple[Claim, Path]] = ()  # each with the file that it comes from, where the claim does not say
