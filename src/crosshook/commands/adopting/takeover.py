"""Takes hook entries out of the user's files, and keeps what is needed to put back the very bytes."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any, TypedDict

from crosshook.commands.adopting.hook_entries import Entry
from crosshook.config import Scope
from crosshook.editing import Change, decode, read_bytes, read_data
from crosshook.editing.document import MISSING, Document, syntax_of
from crosshook.editing.flow import Route
from crosshook.editing.ledger import fingerprint
from crosshook.editing.originals import Originals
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
            "item" in one and one["keys"] and all(isinstance(key, str) for key in one["keys"])
            for one in record["taken"]
        )
        return bool(inside and path.suffix in (".json", ".toml") and cuts and taken and record["after"])
    except (TypeError, KeyError, ValueError):
        return False


def take(scope: Scope, theirs: Originals, entries: Sequence[Entry]) -> list[Change]:
    """Our own entries leave the files too, so that each cut is in the user's text alone; a sync puts them back."""
    records, changes = takeovers(scope), []
    for path in dict.fromkeys(entry.path for entry in entries):
        mine = [entry for entry in entries if entry.path == path]
        saved = decode(theirs.bytes_of(path) or b"", path)
        document = Document(syntax_of(path), saved.text, {}, lambda text: text)
        cuts = []
        with blaming(path):
            for entry in reversed(mine):
                before = document.text
                document.delete(with_what_it_leaves_empty(document.data, entry))
                cuts.append(_cut(before, document.text))
        taken = [Taken(keys=_list_keys(entry), item=_item(entry)) for entry in mine]
        records.append(Takeover(file=scope.shown(path), after=_mark(document.text), cuts=cuts, taken=taken))
        changes.append(Change(path, read_bytes(path), saved.encode(document.text)))
    data = f"{json.dumps({'version': VERSION, 'files': records}, indent=2, default=str)}\n".encode()
    return [Change(record_file(scope), read_bytes(record_file(scope)), data), *changes] if changes else []


def give_back(record: Takeover, path: Path, data: bytes | None) -> bytes:
    """The earlier bytes; or, in a file that has changed since, the same hooks."""
    saved = decode(data or b"", path)
    text = saved.text
    if _mark(text) == record["after"]:
        for start, length, was in reversed(record["cuts"]):
            text = text[:start] + was + text[start + length :]
        return saved.encode(text)
    with blaming(path):
        document = Document(
            syntax_of(path), text, {}, lambda text: text if text.endswith("\n") or not text else f"{text}\n"
        )
        for one in record["taken"]:
            keys, held = tuple(one["keys"]), document.get(tuple(one["keys"]))
            if held is MISSING or not isinstance(held, list) or one["item"] not in held:
                depth, key, value = document.reach(keys, list), None, one["item"]
                for step in reversed(keys[depth:]):
                    key, value = step, [value] if key is None else {key: value}
                document.add(keys[:depth], key, value)
    return saved.encode(document.text)


def _mark(text: str) -> str:
    return fingerprint(text.encode("utf-8", "surrogateescape"))


def _list_keys(entry: Entry) -> list[str]:
    return [str(step) for step in entry.route[: -1 if entry.group is None else -3]]


def _item(entry: Entry) -> Any:
    return entry.body if entry.group is None else {**entry.group, "hooks": [entry.body]}


def with_what_it_leaves_empty(data: Any, entry: Entry) -> Route:
    def held(route: Route) -> Any:
        return held(route[:-1])[route[-1]] if route else data

    route = entry.route
    if entry.group is not None and len(held(route[:-1])) == 1:
        route = route[:-2]
    return route[:-1] if len(route) == len(_list_keys(entry)) + 1 and len(held(route[:-1])) == 1 else route


def _cut(before: str, after: str) -> tuple[int, int, str]:
    start = _shared_length(before, after)
    tail = _shared_length(before[start:][::-1], after[start:][::-1])
    return start, len(after) - start - tail, before[start : len(before) - tail]


def _shared_length(first: str, second: str) -> int:
    pairs = enumerate(zip(first, second, strict=False))
    return next((at for at, (one, other) in pairs if one != other), min(len(first), len(second)))
