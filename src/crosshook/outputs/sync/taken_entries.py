"""The record of the hook entries that 0.2.0 took out of the user's files, from which they are put back."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any, TypedDict

from crosshook.config import Scope
from crosshook.editing import decode, read_data, value_at
from crosshook.editing.document import Document, syntax_of
from crosshook.editing.ledger import fingerprint
from crosshook.editing.text import blaming, refusal

VERSION = 1


class Taken(TypedDict):
    keys: list[str]
    item: Any


class Takeover(TypedDict):
    """One import's edit to one file. Each of `cuts` is a position, the length of what stands there, and what did."""

    file: str
    after: str  # the fingerprint of the text that was left
    cuts: list[tuple[int, int, str]]
    taken: list[Taken]


def record_file(scope: Scope) -> Path:
    return scope.folder / "imported.json"


def takeovers(scope: Scope) -> list[Takeover]:
    path = record_file(scope)
    stored = read_data(path)
    if stored is None:
        return []
    version = stored.get("version") if isinstance(stored, dict) else None
    if isinstance(version, int) and version > VERSION:
        raise refusal(path, f"this is version {version}, and we read up to {VERSION}", "Upgrade crosshook", 1)
    found = stored.get("files") if version == VERSION else None
    if not isinstance(found, list) or not all(_is_sound(each, scope.root) for each in found):
        raise refusal(path, "this record of imported hooks is damaged", "Restore it from version control", 1)
    return found


def _is_sound(record: Any, root: Path) -> bool:
    try:
        path = (root / record["file"]).resolve()
        inside = path.is_relative_to(root) and ".git" not in (part.lower() for part in path.relative_to(root).parts)
        cuts = all([type(each) for each in cut] == [int, int, str] for cut in record["cuts"])
        taken = all(
            isinstance(one["item"], dict) and one["keys"] and all(isinstance(key, str) for key in one["keys"])
            for one in record["taken"]
        )
        return bool(inside and path.suffix in (".json", ".toml") and cuts and taken and record["after"])
    except (TypeError, KeyError, ValueError):
        return False


def record_of(records: Sequence[Takeover]) -> bytes | None:
    return f"{json.dumps({'version': VERSION, 'files': records}, indent=2)}\n".encode() if records else None


def give_back(record: Takeover, path: Path, data: bytes | None) -> bytes:
    """The earlier bytes; or, in a file that has changed since, the same hooks."""
    saved = decode(data or b"", path)
    text = saved.text
    if not record["cuts"] or _mark(text) != record["after"]:
        return appended(record["taken"], path, data)
    for start, length, was in reversed(record["cuts"]):
        text = text[:start] + was + text[start + length :]
    return saved.encode(text)


def appended(taken: Sequence[Taken], path: Path, data: bytes | None) -> bytes:
    """Each entry that the file lacks, at the end of its list. Codex trusts the others by their places."""
    saved = decode(data or b"", path)
    with blaming(path):
        document = Document(
            syntax_of(path), saved.text, {}, lambda text: text if text.endswith("\n") or not text else f"{text}\n"
        )
        for one in (one for one in taken if not is_in(document.data, one)):
            keys = tuple(one["keys"])
            depth, key, value = document.reach(keys, list), None, one["item"]
            for step in reversed(keys[depth:]):
                key, value = step, [value] if key is None else {key: value}
            document.add(keys[:depth], key, value)
    return saved.encode(document.text)


def is_in(data: Any, one: Taken) -> bool:
    """By itself, or in a group with others."""
    held, item = value_at(data, one["keys"]), one["item"]
    return isinstance(held, list) and any(
        each == item or ("hooks" in item and item["hooks"][0] in each.get("hooks", ()) and each | item == item)
        for each in held
        if isinstance(each, dict)
    )


def _mark(text: str) -> str:
    return fingerprint(text.encode("utf-8", "surrogateescape"))
