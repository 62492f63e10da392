"""Settles git's conflict markers in a file that we share, where that takes no choice between the user's own words."""

import re
from pathlib import Path
from typing import Any, NamedTuple

from crosshook.editing import blocks
from crosshook.editing.claims import Keys
from crosshook.editing.document import MISSING, Document, hashable, same, syntax_of
from crosshook.editing.entries import is_marked, users_hooks
from crosshook.editing.flow import dotted
from crosshook.editing.ledger import Record
from crosshook.editing.sides import Sides, first_marker, sides
from crosshook.editing.text import Flaw, decode

_AT_A_LINE_START = re.compile(r"^[ \t]*(#.*)", re.M)


class Ancestor(NamedTuple):
    """The file from which both sides started, as git has it. `data` is empty if each side created the file."""

    data: bytes


def settled(path: Path, data: bytes, ours: Record, ancestor: Ancestor | None) -> bytes:
    """Both sides' own settings, with one side's entries of ours for a sync to correct. Raises Flaw if it cannot be."""
    saved = decode(data, path, strict=False)
    split = sides(saved.text)
    if ancestor is not None:
        split = split._replace(base=decode(ancestor.data, path, strict=False).text)
    try:
        return saved.encode(_prose(split) if ours.block else _settings(path, split, ours))
    except Flaw as flaw:
        raise Flaw(flaw.what, first_marker(saved.text) or 1) from None


def _prose(split: Sides) -> str:
    here, there = blocks.drop_block(split.here), blocks.drop_block(split.there)
    base = None if split.base is None else blocks.drop_block(split.base)
    if there.strip() in (here.strip(), base and base.strip()):
        return split.here
    if base is not None and here.strip() == base.strip():
        return split.there
    raise Flaw("both sides changed your own text")


def _settings(path: Path, split: Sides, ours: Record) -> str:
    syntax = syntax_of(path)
    document = Document(syntax, split.here, {}, lambda text: text + "\n" * (text[-1:] not in ("", "\n")))
    own = _UsersOwn(ours)
    here, there = own.of(document.data), own.of(syntax.parse(split.there))
    if split.base is None and not same(here, there):
        raise Flaw("the two sides differ in your own settings, and git no longer has what they started from")
    _merge(document, (), here if split.base is None else own.of(syntax.parse(split.base)), here, there)
    known = set(_comments(path, document.text)) | set(_comments(path, split.base or ""))
    if not known.issuperset(_comments(path, split.there)):
        raise Flaw("the other side has a comment that would be lost")
    return document.text


def _comments(path: Path, text: str) -> list[str]:
    tokens = syntax_of(path).flow.tokens.finditer(text)
    found = [token[0] for token in tokens if token.lastgroup == "comment"]
    return [comment.strip() for comment in (*found, *_AT_A_LINE_START.findall(text))]


class _UsersOwn:
    """Takes all that the ledger calls ours out of a file's value."""

    def __init__(self, ours: Record) -> None:
        entries = [entry for entry in ours.items + ours.members if "value" in entry]
        self.values = {(tuple(entry["keys"]), hashable(entry["value"])) for entry in entries}
        self.markers = {entry["marker"] for entry in ours.items if "marker" in entry}

    def of(self, value: Any, keys: Keys = ()) -> Any:
        if (keys, hashable(value)) in self.values:
            return MISSING
        kept = value
        if isinstance(value, dict):
            inner = {key: self.of(each, (*keys, key)) for key, each in value.items()}
            kept = {key: each for key, each in inner.items() if each is not MISSING}
        elif isinstance(value, list):
            kept = [each for element in value if (each := self._element(element, keys)) is not MISSING]
        return MISSING if keys and value and not kept else kept

    def _element(self, element: Any, keys: Keys) -> Any:
        marker = next((marker for marker in self.markers if is_marked(element, marker)), None)
        if marker is None:
            return MISSING if (keys, hashable(element)) in self.values else element
        theirs = users_hooks(element, marker)
        return {**element, theirs[0]: theirs[1]} if theirs else MISSING


def _merge(document: Document, keys: Keys, base: Any, here: Any, there: Any) -> None:
    """Makes in `document` the change from `base` to `there`. All three are without our entries."""
    if same(there, base) or same(there, here):
        return
    held = document.get(keys)
    given = [value for value in (base, held, there) if value is not MISSING]
    untouched = same(here, base) and same(held, here)
    if held is not MISSING and not (untouched and there is MISSING):
        if all(isinstance(value, dict) for value in given):
            tables: list[dict[str, Any]] = [{} if value is MISSING else value for value in (base, here, there)]
            for key in {**tables[0], **tables[2]}:
                _merge(document, (*keys, key), *(table.get(key, MISSING) for table in tables))
            return
        if all(isinstance(value, list) for value in given):
            _merge_lists(document, keys, *([] if value is MISSING else value for value in (base, here, there)))
            return
    if not untouched or not keys:
        raise _both_changed(keys)
    if held is not MISSING:
        document.delete(keys)
    if there is not MISSING:
        document.add(keys[:-1], keys[-1], there)


def _merge_lists(document: Document, keys: Keys, base: list[Any], here: list[Any], there: list[Any]) -> None:
    """Only appending and deleting are carried over: any other change may be one of order, as in a command's words."""
    was, mine, theirs = (list(map(hashable, each)) for each in (base, here, there))
    kept = [each for each in was if each in theirs]
    added = [value for value in there[len(kept) :] if hashable(value) not in mine]
    gone = set(was) - set(theirs)
    rewritten_twice = added and gone - set(mine) and set(mine) - set(was)
    held = list(map(hashable, document.get(keys)))
    if theirs[: len(kept)] != kept or rewritten_twice or gone & set(mine) - set(held):
        raise _both_changed(keys)
    for value in added:
        document.add(keys, None, value)
    for index in reversed([index for index, each in enumerate(held) if each in gone]):
        document.delete((*keys, index))


def _both_changed(keys: Keys) -> Flaw:
    return Flaw(f'both sides changed "{dotted(keys)}"' if keys else "both sides changed the whole file")
