"""The record of what we claimed and created, from which it can be taken out again."""

from __future__ import annotations

import hashlib
import json
import re
from pathlib import Path
from typing import Any, NamedTuple

from crosshook import __version__
from crosshook.editing.claims import Keys
from crosshook.editing.sides import is_conflicted, sides
from crosshook.editing.text import decode, refusal

VERSION = 2
#: In place of a fingerprint, for a file in the ledger's own folder. It never changes, so branches do not conflict.
OURS = "*"

_ADVICE = "Restore it from version control, or delete it to have it rebuilt"
_canonical = json.JSONEncoder(sort_keys=True).encode


def fingerprint(data: bytes) -> str:
    """The same for a checkout with CRLF line ends."""
    return hashlib.sha256(data.replace(b"\r\n", b"\n")).hexdigest()[:16]


class Record:
    """What is ours in one file."""

    def __init__(self, **held: Any) -> None:
        #: Fingerprints of a wholly owned file: two while an update is under way.
        self.owned: list[str] = []
        #: Fingerprints of what that file or our block says, by which it is known after a formatter has been over it.
        self.meaning: list[str] = []
        self.block = False
        #: `{keys, marker}` or `{keys, value}`.
        self.items: list[dict[str, Any]] = []
        #: `{keys, value}`, with `shared` where the user's own entries may come to rely on the member.
        self.members: list[dict[str, Any]] = []
        #: "file", or "target" when the path was a dangling link.
        self.created = ""
        self.containers: list[list[str]] = []
        #: Where a string of the user's became a container.
        self.wrapped: list[list[str]] = []
        self.notes: dict[str, str] = {}
        #: The fingerprint of a last line to which we added the newline.
        self.open_line = ""
        vars(self).update(held)

    def holds_claims(self) -> bool:
        return bool(self.owned or self.block or self.items or self.members)

    def made(self) -> Record:
        """Without its claims: what was created or changed to make room for them."""
        return Record(**{**vars(self), "owned": [], "meaning": [], "block": False, "items": [], "members": []})

    def claimed_keys(self) -> list[Keys]:
        return [tuple(entry["keys"]) for entry in self.items + self.members]

    def merged(self, *others: Record) -> Record:
        """Everything that any of the records holds."""
        joined: dict[str, Any] = {}
        for name, mine in vars(self).items():
            held = [mine, *(getattr(other, name) for other in others)]
            if isinstance(mine, list):
                joined[name] = list({_canonical(entry): entry for entries in held for entry in entries}.values())
            elif isinstance(mine, dict):
                joined[name] = {key: value for table in held for key, value in table.items()}
            else:
                joined[name] = next(filter(None, reversed(held)), mine)
        return Record(**joined)


class Ledger(NamedTuple):
    """Paths are relative to the root, with forward slashes; those outside it are absolute."""

    files: dict[str, Record]
    folders: set[str]
    release: str = __version__

    def merged(self, other: Ledger) -> Ledger:
        files = {name: self.files.get(name, Record()).merged(record) for name, record in other.files.items()}
        return Ledger({**self.files, **files}, self.folders | other.folders, other.release)

    def to_bytes(self) -> bytes | None:
        """One line for each file, so that branches merge. None when nothing is claimed."""
        if not self.files:
            return None
        lines = ",\n".join(
            f"    {_canonical(name)}: {_canonical(_stored(self.files[name]))}" for name in sorted(self.files)
        )
        folders = _canonical(sorted(self.folders))
        head = f'"version": {VERSION},\n  "release": {_canonical(self.release)}'
        return f'{{\n  {head},\n  "folders": {folders},\n  "files": {{\n{lines}\n  }}\n}}\n'.encode()


def _stored(record: Record) -> dict[str, Any]:
    held = {name: value for name, value in vars(record).items() if value}
    return {name: sorted(value, key=_canonical) if isinstance(value, list) else value for name, value in held.items()}


def _strings(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(element, str) for element in value)


def _is_entry(entry: Any) -> bool:
    if not isinstance(entry, dict) or not _strings(entry.get("keys")) or not entry["keys"]:
        return False
    return bool(entry["marker"]) and isinstance(entry["marker"], str) if "marker" in entry else "value" in entry


def _is_record(stored: Any) -> bool:
    blank = vars(Record())
    if not isinstance(stored, dict) or not stored.keys() <= blank.keys():
        return False
    if any(type(value) is not type(blank[name]) for name, value in stored.items()):
        return False
    record = Record(**stored)
    return (
        all(map(_is_entry, record.items + record.members))
        and all("value" in member for member in record.members)
        and all(
            map(
                _strings,
                [record.owned, record.meaning, list(record.notes.values()), *record.containers, *record.wrapped],
            )
        )
    )


def load(data: bytes | None, path: Path) -> Ledger:
    """In a merge conflict, all that either side holds."""
    if data is None:
        return Ledger({}, set())
    text = decode(data, path).text
    if is_conflicted(data):
        both = [_checked(_parsed(_with_its_commas(side), path), path) for side in sides(text)[:2] if side]
        older, newer = sorted([both[0], both[-1]], key=lambda ledger: rank(ledger.release))
        return older.merged(newer)
    return _checked(_parsed(text, path), path)


def _with_its_commas(side: str) -> str:
    """git joins one side's lines to the other's, of which only the very last has no comma."""
    return re.sub(r",(\s*\n\s*})", r"\1", re.sub(r'}(\s*\n\s*")', r"},\1", side))


def _parsed(text: str, path: Path) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        raise refusal(path, "this record of our edits is not JSON", _ADVICE, getattr(error, "lineno", 1)) from None


def _checked(stored: Any, path: Path) -> Ledger:
    stored = stored if isinstance(stored, dict) else {}
    version = stored.get("version")
    release = stored.get("release", "0.1.0" if version == 1 else None)
    refuse_newer(release if isinstance(release, str) else None, path)
    if isinstance(version, int) and version > VERSION:
        raise refusal(path, f"this is version {version}, and we read up to {VERSION}", "Upgrade crosshook", 1)
    files = stored.get("files") if version in (1, VERSION) and isinstance(release, str) else None
    if not isinstance(files, dict) or not all(map(_is_record, files.values())) or not _strings(stored.get("folders")):
        raise refusal(path, "this record of our edits is damaged", _ADVICE, 1)
    return Ledger({name: Record(**record) for name, record in files.items()}, set(stored["folders"]), release)


def rank(release: str) -> tuple[list[int], bool]:
    """A candidate, such as 0.3.0rc1, comes before its release."""
    numbers = re.match(r"[\d.]{0,40}", release)
    assert numbers
    return [int(part) for part in numbers[0].split(".") if part], not re.match("[a-z]", release[numbers.end() :])


def refuse_newer(release: str | None, path: Path) -> None:
    if release and rank(release) > rank(__version__):
        what = f"crosshook {release} wrote this wiring, and this is crosshook {__version__}, which would downgrade it"
        raise refusal(path, what, f"Upgrade crosshook to {release} or later")
