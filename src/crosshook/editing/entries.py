"""Makes the items and members of one document match the claims."""

import json
from collections.abc import Hashable, Sequence
from typing import Any

from crosshook.editing.claims import Item, Keys, Member
from crosshook.editing.document import MISSING, Document, hashable, same
from crosshook.editing.flow import NewEntry, Route, dotted
from crosshook.editing.ledger import Record


def is_marked(value: Any, marker: str) -> bool:
    text = json.dumps(value, ensure_ascii=False, default=str, skipkeys=True)
    return marker in text or json.dumps(marker, ensure_ascii=False)[1:-1] in text


def users_hooks(element: Any, marker: str, wanted: Any = None) -> tuple[str, list[Any]] | None:
    """The inner list of our element into which the user has put hooks of their own, and those hooks."""
    for key, inner in element.items() if isinstance(element, dict) else ():
        if isinstance(inner, list) and any(isinstance(hook, dict) and is_marked(hook, marker) for hook in inner):
            ours = wanted.get(key, []) if isinstance(wanted, dict) else []
            theirs = [hook for hook in inner if not is_marked(hook, marker) and hook not in ours]
            if theirs:
                return key, theirs
    return None


def _held(entries: list[dict[str, Any]]) -> set[tuple[Keys, Hashable]]:
    return {(tuple(entry["keys"]), hashable(entry["value"])) for entry in entries if "value" in entry}


class Reconciler:
    """Edits `document`, and fills `new` with what is ours afterwards."""

    def __init__(self, document: Document, old: Record, new: Record, claims: Sequence[Item | Member]) -> None:
        self.document, self.old, self.new = document, old, new
        self.items = [claim for claim in claims if isinstance(claim, Item)]
        self.members = [claim for claim in claims if isinstance(claim, Member)]
        self.containers = {tuple(keys) for keys in old.containers}
        self.wrapped = {tuple(keys) for keys in old.wrapped}
        self.were_ours = _held(old.members) | _held(old.items)
        self.recorded: set[Keys] = set()
        self.required = {member.keys for member in self.members if member.value == [] and member.keep_theirs}

    def run(self) -> None:
        # Adding comes first, so that a container whose entries all change keeps its place.
        tables: dict[Keys, list[Member]] = {}
        for member in self.members:
            tables.setdefault(member.keys[:-1], []).append(member)
        for keys, members in tables.items():
            self._put_members(keys, members)
        groups: dict[tuple[Keys, str | None], dict[Hashable, Item]] = {}
        for item in self.items:
            groups.setdefault((item.keys, item.marker), {}).setdefault(hashable(item.value), item)
        for (keys, marker), group in groups.items():
            if marker is None:
                self._put_plain(keys, list(group.values()))
            else:
                self._put_marked(keys, marker, [item.value for item in group.values()])
        self._drop_items()
        self._drop_members()
        self._order_members()
        self._tidy()

    def adopt_containers(self, markers: Sequence[tuple[Keys, str]]) -> bool:
        """With no record, takes containers holding only items of ours for our own. True if the file holds no more."""
        ours = {member.keys for member in self.members}
        for keys, marker in markers:
            elements = self._list(keys)
            if elements and all(
                is_marked(element, marker) and not users_hooks(element, marker) for element in elements
            ):
                ours.add(keys)
                self.containers.add(keys)
        for keys in {keys for keys, _ in self.were_ours}:
            if self._list(keys) and all((keys, hashable(each)) in self.were_ours for each in self._list(keys)):
                ours.add(keys)
                self.containers.add(keys)
        for keys in {inner[:depth] for inner in self.containers for depth in range(len(inner))}:
            if self._only(keys, ours):
                self.containers.add(keys)
        whole = () in self.containers
        self.containers.discard(())
        if whole:
            self.old.members += [{"keys": list(member.keys), "value": member.value} for member in self.members]
            self.were_ours |= _held(self.old.members)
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

    def _add_all(self, keys: Keys, entries: Sequence[NewEntry]) -> None:
        if entries:
            self._add(keys, *entries[0])
            self.document.extend(keys, entries[1:])

    def _put_members(self, parent: Keys, members: list[Member]) -> None:
        for shorthand in {member.shorthand for member in members} - {None}:
            for depth in range(1, len(parent) + 1):
                self._wrap(parent[:depth], shorthand)
        self.document.reach(parent, dict)
        adding: dict[str | None, Any] = {}
        stale = []
        for member in members:
            key, present = member.keys[-1], self.document.get(member.keys)
            if key in adding:
                self._refuse_unless_alike(member, adding[key], parent)
            elif present is MISSING:
                adding[key] = member.value
                self.containers.update({member.keys} & self.required)
                self._record_member(member)
            elif added := self._users_keys(member, present):
                self._record_member(member)
                if not same(present, member.value | added):
                    stale.append(key)
                    adding[key] = member.value | added
            elif self._needs_replacing(member, present):
                stale.append(key)
                adding[key] = member.value
        if stale:
            self.document.delete(self.document.delete_all_but_last(parent, stale))
        self._add_all(parent, list(adding.items()))

    def _users_keys(self, member: Member, present: Any) -> dict[str, Any]:
        """Those that were added to a table of ours, which is otherwise as we wrote it."""
        for entry in self.old.members if member.extensible and isinstance(present, dict) else ():
            ours = entry["value"] if tuple(entry["keys"]) == member.keys else None
            if isinstance(ours, dict) and same({key: present.get(key, MISSING) for key in ours}, ours):
                return {key: value for key, value in present.items() if key not in ours}
        return {}

    def _needs_replacing(self, member: Member, present: Any) -> bool:
        if member.keys in self.required:
            self._record_member(member)
            return False
        self.document.syntax.locate(self.document.text, member.keys)
        if (member.keys, hashable(present)) not in self.were_ours:
            self._refuse_unless_alike(member, present, member.keys)
            return False
        self._record_member(member)
        return not same(present, member.value)

    def _refuse_unless_alike(self, member: Member, present: Any, at: Keys) -> None:
        if not member.keep_theirs and not same(present, member.value):
            what = (
                f'"{dotted(member.keys)}" must be {json.dumps(member.value, ensure_ascii=False)}, and is something else'
            )
            raise self.document.flaw(
                at if self.document.get(at) is not MISSING else (), what, "Change or delete that key"
            )

    def _record_member(self, member: Member) -> None:
        if member.keys not in self.recorded:
            self.recorded.add(member.keys)
            shared = {"shared": True} if member.keep_theirs else {}
            self.new.members.append({"keys": list(member.keys), "value": member.value, **shared})

    def _order_members(self) -> None:
        tables: dict[Keys, dict[str | None, Any]] = {}
        for member in self.members:
            if member.ordered and member.keys in self.recorded:
                tables.setdefault(member.keys[:-1], {})[member.keys[-1]] = member.value
        for keys, wanted in tables.items():
            if list(self.document.get(keys))[-len(wanted) :] != list(wanted):
                self.document.delete(self.document.delete_all_but_last(keys, list(map(str, wanted))))
                self._add_all(keys, list(wanted.items()))

    def _put_plain(self, keys: Keys, group: list[Item]) -> None:
        if any(item.shorthand for item in group):
            if len(group) == 1 and same(self.document.get(keys), group[0].value):
                return
            self._wrap(keys, None)
        self.document.reach(keys, list)
        present = set(map(hashable, self._list(keys)))
        self._add_all(keys, [(None, item.value) for item in group if hashable(item.value) not in present])
        for item in group:
            if hashable(item.value) not in present or (keys, hashable(item.value)) in self.were_ours:
                self.new.items.append({"keys": list(keys), "value": item.value})

    def _put_marked(self, keys: Keys, marker: str, values: list[Any]) -> None:
        self.document.reach(keys, list)
        # One marker may be part of another.
        others = [item.value for item in self.items if item.keys == keys and item.marker != marker]
        elements = self._list(keys)
        found = [
            index for index, element in enumerate(elements) if is_marked(element, marker) and element not in others
        ]
        for index, value in zip(found, values, strict=False):
            self._update(keys, index, marker, value)
        for index in reversed(found[len(values) :]):
            self._drop_marked(keys, index, marker)
        for value in values[len(found) :]:
            self._add(keys, None, value)
        self.new.items.append({"keys": list(keys), "marker": marker})

    def _update(self, keys: Keys, index: int, marker: str, value: Any) -> None:
        element = self._list(keys)[index]
        theirs = users_hooks(element, marker, value)
        if theirs:
            key, hooks = theirs
            if same({**element, key: [hook for hook in element[key] if hook not in hooks]}, value):
                return
            if isinstance(value, dict) and key in value and same({**element, key: []}, {**value, key: []}):
                place = next(place for place, hook in enumerate(element[key]) if is_marked(hook, marker))
                value = {**value, key: hooks[:place] + value[key] + hooks[place:]}
            else:  # our matcher changes, and theirs must not
                self.document.add(keys, None, {**element, key: hooks})
        if not same(element, value):
            self.document.replace(keys, index, value)

    def _drop_marked(self, keys: Keys, index: int, marker: str) -> None:
        element = self._list(keys)[index]
        theirs = users_hooks(element, marker)
        if theirs:
            self.document.replace(keys, index, {**element, theirs[0]: theirs[1]})
        else:
            self._delete((*keys, index))

    def _drop_items(self) -> None:
        lists: dict[Keys, list[dict[str, Any]]] = {}
        kept = set(map(hashable, self.new.items))
        for entry in self.old.items:
            if hashable(entry) not in kept:
                lists.setdefault(tuple(entry["keys"]), []).append(entry)
        for keys, entries in lists.items():
            self._drop_from(keys, entries)

    def _drop_from(self, keys: Keys, entries: list[dict[str, Any]]) -> None:
        claimed = [item for item in self.items if item.keys == keys]
        claimed_markers = {item.marker for item in claimed if item.marker}
        values = {value for _, value in _held(entries)} - {hashable(item.value) for item in claimed}
        markers = [entry["marker"] for entry in entries if "marker" in entry]
        going = []
        for index, element in reversed(list(enumerate(self._list(keys)))):
            if any(is_marked(element, marker) for marker in claimed_markers):
                continue
            marker = next((marker for marker in markers if is_marked(element, marker)), None)
            if marker and users_hooks(element, marker):
                self._drop_marked(keys, index, marker)
            elif marker or hashable(element) in values:
                values.discard(hashable(element))  # an equal one further up is the user's
                going.append(index)
        if going:
            self._delete(self.document.delete_all_but_last(keys, going))

    def _drop_members(self) -> None:
        claimed = {member.keys for member in self.members}
        # The user's own hooks in a container of ours need a member such as "version" as much as ours did.
        inherited = not self.items and any(
            self.document.get(keys[:1]) not in (MISSING, None, {}, [])
            for keys in (tuple(entry["keys"]) for entry in self.old.items)
            if keys[:1] in self.containers
        )
        going: dict[Keys, list[str]] = {}
        for entry in self.old.members:
            keys = tuple(entry["keys"])
            needed = keys in claimed or (entry.get("shared") and (inherited or entry["value"] == []))
            if not needed and same(self.document.get(keys), entry["value"]):
                going.setdefault(keys[:-1], []).append(keys[-1])
        for parent, names in going.items():
            if self.document.get(parent) is not MISSING:
                self._delete(self.document.delete_all_but_last(parent, names))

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
