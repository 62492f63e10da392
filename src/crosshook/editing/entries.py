"""Makes the items and members of one document match the claims."""

from __future__ import annotations

import json
from collections.abc import Sequence
from typing import Any

from crosshook.editing.claims import Item, Keys, Member
from crosshook.editing.document import MISSING, Document, same
from crosshook.editing.flow import Route, dotted
from crosshook.editing.ledger import Record


def _marked(value: Any, marker: str) -> bool:
    text = json.dumps(value, ensure_ascii=False, default=str, skipkeys=True)
    return marker in text or json.dumps(marker, ensure_ascii=False)[1:-1] in text


def _guests(element: Any, marker: str, wanted: Any = None) -> tuple[str, list[Any]] | None:
    """The inner list of our element into which the user has put hooks of their own, and those hooks."""
    for key, inner in element.items() if isinstance(element, dict) else ():
        if isinstance(inner, list) and any(isinstance(hook, dict) and _marked(hook, marker) for hook in inner):
            ours = wanted.get(key, []) if isinstance(wanted, dict) else []
            guests = [hook for hook in inner if not _marked(hook, marker) and hook not in ours]
            if guests:
                return key, guests
    return None


def _holds(entries: list[dict[str, Any]], keys: Keys, value: Any) -> bool:
    return any(tuple(entry["keys"]) == keys and same(entry.get("value", MISSING), value) for entry in entries)


class Reconciler:
    """Edits `document`, and fills `new` with what is ours afterwards."""

    def __init__(self, document: Document, old: Record, new: Record, claims: Sequence[Item | Member]) -> None:
        self.document, self.old, self.new = document, old, new
        self.items = [claim for claim in claims if isinstance(claim, Item)]
        self.members = [claim for claim in claims if isinstance(claim, Member)]
        self.containers = {tuple(keys) for keys in old.containers}
        self.wrapped = {tuple(keys) for keys in old.wrapped}
        self.required = {member.keys for member in self.members if member.value == [] and member.keep_theirs}

    def run(self) -> None:
        # Adding comes first, so that a container whose entries all change keeps its place.
        for member in self.members:
            self._put_member(member)
        groups: dict[tuple[Keys, str | None], list[Item]] = {}
        for item in self.items:
            group = groups.setdefault((item.keys, item.marker), [])
            if not any(same(item.value, other.value) for other in group):
                group.append(item)
        for (keys, marker), group in groups.items():
            if marker is None:
                self._put_plain(keys, group)
            else:
                self._put_marked(keys, marker, [item.value for item in group])
        self._drop_items()
        self._drop_members()
        self._order_members()
        self._tidy()

    def adopt_containers(self, markers: Sequence[tuple[Keys, str]]) -> bool:
        """With no record, takes containers holding only marked items for our own. True if the file holds no more."""
        ours = {member.keys for member in self.members}
        for keys, marker in markers:
            elements = self._list(keys)
            if elements and all(_marked(element, marker) and not _guests(element, marker) for element in elements):
                ours.add(keys)
                self.containers.add(keys)
        for keys in {inner[:depth] for inner in self.containers for depth in range(len(inner))}:
            if self._only(keys, ours):
                self.containers.add(keys)
        whole = () in self.containers
        self.containers.discard(())
        if whole:
            self.old.members += [{"keys": list(member.keys), "value": member.value} for member in self.members]
        return whole

    def _only(self, keys: Keys, ours: set[Keys]) -> bool:
        table = self.document.get(keys)
        if keys in ours:
            return True
        return isinstance(table, dict) and bool(table) and all(self._only((*keys, key), ours) for key in table)

    def _list(self, keys: Keys) -> list[Any]:
        value = self.document.get(keys)
        return value if isinstance(value, list) else []

    def _add(self, keys: Keys, key: str | None, value: Any) -> None:
        """Appends to the container at `keys`, creating what is missing of it."""
        depth = self.document.reach(keys, list if key is None else dict)
        for missing in range(len(keys), depth, -1):
            self.containers.add(keys[:missing])
            key, value = keys[missing - 1], [value] if key is None else {key: value}
        self.document.add(keys[:depth], key, value)

    def _wrap(self, keys: Keys, key: str | None) -> None:
        if isinstance(self.document.get(keys), str):
            self.document.wrap(keys, key)
            self.wrapped.add(keys)

    def _put_member(self, member: Member) -> None:
        keys, parent = member.keys, member.keys[:-1]
        for depth in range(1, len(keys)) if member.shorthand is not None else ():
            self._wrap(keys[:depth], member.shorthand)
        self.document.reach(parent, dict)
        present = self.document.get(keys)
        if keys in self.required:
            if present is MISSING:
                self._add(parent, keys[-1], [])
                self.containers.add(keys)
            self._record_member(member)
            return
        if present is not MISSING:
            self.document.syntax.locate(self.document.text, keys)
            is_ours = _holds(self.old.members, keys, present)
            if same(present, member.value):
                if is_ours:
                    self._record_member(member)
                return
            if not is_ours:
                if member.keep_theirs:
                    return
                what = f'"{dotted(keys)}" must be {json.dumps(member.value, ensure_ascii=False)}, and is something else'
                raise self.document.flaw(keys, what, "Change or delete that key")
            self.document.delete(keys)
        self._add(parent, keys[-1], member.value)
        self._record_member(member)

    def _record_member(self, member: Member) -> None:
        if not _holds(self.new.members, member.keys, member.value):
            shared = {"shared": True} if member.keep_theirs else {}
            self.new.members.append({"keys": list(member.keys), "value": member.value, **shared})

    def _order_members(self) -> None:
        tables: dict[Keys, dict[str, Any]] = {}
        for member in self.members:
            if member.ordered and _holds(self.new.members, member.keys, member.value):
                tables.setdefault(member.keys[:-1], {})[member.keys[-1]] = member.value
        for keys, wanted in tables.items():
            if list(self.document.get(keys))[-len(wanted) :] != list(wanted):
                for key, value in wanted.items():
                    self.document.delete((*keys, key))
                    self._add(keys, key, value)

    def _put_plain(self, keys: Keys, group: list[Item]) -> None:
        for item in group:
            if item.shorthand and not same(self.document.get(keys), item.value):
                self._wrap(keys, None)
            elif item.shorthand:
                continue
            self.document.reach(keys, list)
            if not any(same(element, item.value) for element in self._list(keys)):
                self._add(keys, None, item.value)
            elif not _holds(self.old.items, keys, item.value):
                continue
            self.new.items.append({"keys": list(keys), "value": item.value})

    def _put_marked(self, keys: Keys, marker: str, values: list[Any]) -> None:
        self.document.reach(keys, list)
        # One marker may be part of another.
        others = [item.value for item in self.items if item.keys == keys and item.marker != marker]
        elements = self._list(keys)
        found = [index for index, element in enumerate(elements) if _marked(element, marker) and element not in others]
        for index, value in zip(found, values, strict=False):
            self._update(keys, index, marker, value)
        for index in reversed(found[len(values) :]):
            self._drop_marked(keys, index, marker)
        for value in values[len(found) :]:
            self._add(keys, None, value)
        self.new.items.append({"keys": list(keys), "marker": marker})

    def _update(self, keys: Keys, index: int, marker: str, value: Any) -> None:
        element = self._list(keys)[index]
        guests = _guests(element, marker, value)
        if guests:
            key, hooks = guests
            if same({**element, key: [hook for hook in element[key] if hook not in hooks]}, value):
                return
            if isinstance(value, dict) and key in value and same({**element, key: []}, {**value, key: []}):
                place = next(place for place, hook in enumerate(element[key]) if _marked(hook, marker))
                value = {**value, key: hooks[:place] + value[key] + hooks[place:]}
            else:  # our matcher changes, and theirs must not
                self.document.add(keys, None, {**element, key: hooks})
        if not same(element, value):
            self.document.replace(keys, index, value)

    def _drop_marked(self, keys: Keys, index: int, marker: str) -> None:
        element = self._list(keys)[index]
        guests = _guests(element, marker)
        if guests:
            self.document.replace(keys, index, {**element, guests[0]: guests[1]})
        else:
            self._delete((*keys, index))

    def _drop_items(self) -> None:
        for entry in self.old.items:
            keys, marker = tuple(entry["keys"]), entry.get("marker")
            claimed = [item for item in self.items if item.keys == keys]
            if entry in self.new.items or not self._list(keys):
                continue
            for index, element in reversed(list(enumerate(self._list(keys)))):
                if any(_marked(element, item.marker) if item.marker else same(element, item.value) for item in claimed):
                    continue
                if marker and _marked(element, marker):
                    self._drop_marked(keys, index, marker)
                elif not marker and same(element, entry["value"]):
                    self._delete((*keys, index))
                    break

    def _drop_members(self) -> None:
        claimed = {member.keys for member in self.members}
        # The user's own hooks in a container of ours need a member such as "version" as much as ours did.
        inherited = not self.items and any(
            self.document.get(keys[:1]) not in (MISSING, None, {}, [])
            for keys in (tuple(entry["keys"]) for entry in self.old.items)
            if keys[:1] in self.containers
        )
        for entry in self.old.members:
            keys = tuple(entry["keys"])
            needed = keys in claimed or (entry.get("shared") and (inherited or entry["value"] == []))
            if not needed and same(self.document.get(keys), entry["value"]):
                self._delete(keys)

    def _delete(self, route: Route) -> None:
        """Deletes an entry, with each container of ours that holds nothing else."""
        parent = tuple(str(step) for step in route[:-1])
        while parent in self.containers - self.required and len(self.document.get(parent)) == 1:
            route, parent = parent, parent[:-1]
        self.document.delete(route)

    def _tidy(self) -> None:
        in_use = {keys[:depth] for keys in self.new.claimed_keys() for depth in range(1, len(keys) + 1)}
        for keys in sorted((self.containers | self.wrapped) - in_use, reverse=True):
            value = self.document.get(keys)
            if keys in self.wrapped and isinstance(value, dict | list) and len(value) == 1:
                self.document.unwrap(keys)
            elif keys and keys in self.containers and value in (None, {}, []):
                self._delete(keys)
        self.new.containers = [list(keys) for keys in self.containers & in_use]
        self.new.wrapped = [list(keys) for keys in self.wrapped & in_use]
