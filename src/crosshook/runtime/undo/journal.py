"""Says whose step a change is. That goes by time: it is the step of a call that was open when it happened."""

from __future__ import annotations

import os
import stat
import time

from crosshook.runtime.undo import versions
from crosshook.runtime.undo.keeping import Keeper, Wanted
from crosshook.runtime.undo.scanning import LARGE, VAST, Scan
from crosshook.runtime.undo.store import Change, Store

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection

    from crosshook.runtime.undo.settings import Settings
    from crosshook.runtime.undo.shapes import Found, OpenCall, Session, Step

OVERLAPPED = "it overlapped another call"
BACKGROUND = "it followed a background command"
WAITED = "it waited on a person's answer"
UNHEARD = "its end was never heard"
BETWEEN = "it was found between calls"
_ABANDONED_SECONDS = 15 * 60
_FEW = 50
_SECONDS = 8  # for reading files in one scan. What is left is read by the next


class Journal:
    """`watched` are scanned at each call of a large project. `unkept` are the files that found no room."""

    def __init__(self, store: Store, settings: Settings) -> None:
        self.store, self.settings = store, settings
        self.calls, self.sessions = store.notes["calls"], store.notes["sessions"]
        self.watched: list[str] = []
        self.unkept: list[str] = []

    @property
    def is_large(self) -> bool:
        return self.store.notes.get("entries", 0) > LARGE

    def session(self, name: str, agent: str) -> Session:
        found = self.sessions.setdefault(name, {"turn": 1})
        found.update({"seen": time.time(), "agent": agent})
        self.store.touch()
        return found

    def new_step(self, session: str, call: str, doubts: Collection[str] = ()) -> Step:
        about = self.sessions.get(session, {})
        return {
            "id": 0,
            "time": time.time(),
            "agent": about.get("agent", ""),
            "session": session,
            "turn": about.get("turn", 0),
            "call": call,
            "doubts": list(doubts),
            "undoes": [],
        }

    def begin(self, key: str, call: OpenCall, outside: Collection[str]) -> None:
        """What has changed until now is not its doing."""
        self.look(call["named"], whole=call["is_whole"])
        call["outside"] = self.versions_outside(dict.fromkeys(outside))
        name = call["step"]["session"]
        session = self.sessions[name]
        if session.pop("batch_over", False):
            session["unheard"] = {key: each for key, each in session.get("unheard", {}).items() if each["step"]["id"]}
        for other in self.calls.values():
            if _may_collide(call, other):
                self.doubt(other, OVERLAPPED)
                self.doubt(call, OVERLAPPED)
        # One that had changed nothing when the next began may be running beside it. One that asked was refused.
        beside = (each for each in session.get("unheard", {}).values() if not each["step"]["id"])
        if any(_may_collide(call, each) and WAITED not in each["step"]["doubts"] for each in beside):
            self.doubt(call, OVERLAPPED)
        if call["is_whole"] and ("background" in session or any(map(_is_busy_behind, self.sessions.values()))):
            self.doubt(call, BACKGROUND)
        self.calls[key] = call

    def end(self, keys: Collection[str], doubt: str | None = None, *, may_go_on: bool = False) -> list[OpenCall]:
        """With `may_go_on` they are remembered, in case their ends are still heard."""
        ending = [self.calls[key] for key in keys]
        if ending:
            self.look(first=ending)
        for key, call in zip(keys, ending):
            self._add(call["step"], self._changed_outside(call))
            self.doubt(call, doubt)
            del self.calls[key]
            if may_go_on and call["step"]["session"] in self.sessions:
                self.sessions[call["step"]["session"]].setdefault("unheard", {})[key] = call
        return ending

    def reopen(self, key: str, session: Session) -> None:
        """For a call whose end is heard after all."""
        call = session["unheard"].pop(key)
        if UNHEARD not in call["step"]["doubts"]:
            self.doubt(call, OVERLAPPED)
        for other in (other for other in self.calls.values() if _may_collide(call, other)):
            self.doubt(other, OVERLAPPED)
        self.calls[key] = call

    def abandoned(self) -> list[str]:
        return [key for key, call in self.calls.items() if time.time() - call["step"]["time"] > _ABANDONED_SECONDS]

    def doubt(self, call: OpenCall, why: str | None) -> None:
        step = call["step"]
        if why and why not in step["doubts"]:
            step["doubts"].append(why)
            if step["id"]:
                self.store.put_step(step)

    def look(
        self,
        named: Collection[str] = (),
        *,
        whole: bool = False,
        everything: bool = False,
        first: Collection[OpenCall] = (),
        keeper: Keeper | None = None,
        but: Collection[str] = (),
    ) -> None:
        """Scans what these paths and the open calls cover, and with `everything` all of a large project too."""
        calls = [*first, *(call for call in self.calls.values() if not any(call is each for each in first))]
        whole = whole or any(call["is_whole"] for call in calls)
        paths = {*named, *(path for call in calls for path in call["named"]), *(self.watched if whole else ())}
        is_all = (whole and not self.is_large) or (everything and self.store.notes.get("entries", 0) <= VAST)
        keeper = keeper or self.keeper()
        found = Scan(self.store, self.settings, paths, whole=is_all, afresh=not calls).run(keeper)
        self.unkept += keeper.unkept
        shares: dict[int, Found] = {}
        skipped = {versions.database_of(path) for path in but}
        skipped |= {path[:at] for path in but for at, char in enumerate(path) if char == "/"}
        for path, change in (each for each in found.items() if versions.database_of(each[0]) not in skipped):
            naming = (at for at, call in enumerate(calls) if _names(call, path))
            covering = (
                at for at, call in enumerate(calls) if call["is_whole"] and self._is_seen_by_calls(path, is_all)
            )
            shares.setdefault(next(naming, next(covering, -1)), {})[path] = change
        for at, share in shares.items():
            self._add(calls[at]["step"], share) if at >= 0 else self._add_to_the_rest(share)

    def catch_up(self, paths: Collection[str]) -> None:
        """After a restore, which is nobody else's step."""
        self.look(paths, but=set(paths))

    def _is_seen_by_calls(self, path: str, is_all: bool) -> bool:
        """In a large project, what was not scanned when a call began may have changed before it."""
        return not self.is_large or (not is_all and _is_among(path, self.watched, or_above=True))

    def keeper(self, *, at_any_cost: bool = False) -> Keeper:
        return Keeper(self.store, self.settings.max_file_bytes, _SECONDS, at_any_cost=at_any_cost)

    def _add_to_the_rest(self, found: Found) -> None:
        """With no call open it is a person's doing, unless a turn is under way that we cannot follow call by call."""
        for name, session in sorted(self.sessions.items(), key=lambda each: -each[1]["seen"]):
            is_going = session.get("in_a_turn") and time.time() - session["seen"] < _ABANDONED_SECONDS * 4
            if is_going and (self.is_large or _is_busy_behind(session)):
                step = self.store.step(session.get("rest", 0)) or self.new_step(name, "the rest of the turn", [BETWEEN])
                self._add(step, found)
                session["rest"] = step["id"]
                return

    def _add(self, step: Step, found: Found) -> None:
        """A step that has changed no file, or has changed each one back, is none."""
        if not found:
            return
        changes = {change.path: change for change in self.store.changes(step["id"])}
        # What stood there in between may be somebody else's, and steps are taken back in their order.
        has_met = any(_is_among(path, changes, or_above=True) for path in found) if len(changes) < _FEW else True
        if step["doubts"] and (has_met or step["id"] != self.store.latest()):
            step["id"], changes = 0, {}
        for path, (before, after) in found.items():
            changes[path] = Change(0, path, changes[path].before if path in changes else before, after)
        if not any(map(is_of_a_file, changes.values())):
            self.store.drop_step(step["id"])
            step["id"] = 0
            return
        step["id"] = step["id"] if self.store.step(step["id"]) else 0
        self.store.put_step(step)
        for path in found:
            changes[path].step = step["id"]
            self.store.put_change(changes[path])

    def versions_outside(self, earlier: dict[str, str | None], keeper: Keeper | None = None) -> dict[str, str | None]:
        """Of these paths outside the project, given what they were."""
        found: dict[str, str | None] = dict.fromkeys(earlier)
        wanted = []
        for path in (path for path in earlier if os.path.lexists(path)):
            status = os.lstat(path)
            if stat.S_ISDIR(status.st_mode):
                found[path] = versions.version(status.st_mode)
            elif stat.S_ISREG(status.st_mode) or stat.S_ISLNK(status.st_mode):
                wanted.append(Wanted(path, status, earlier[path], is_named=True))
        (keeper or self.keeper()).keep(wanted, may_forget=False)
        return {**found, **{each.path: each.version for each in wanted}}

    def _changed_outside(self, call: OpenCall) -> Found:
        before, call["outside"] = call["outside"], self.versions_outside(call["outside"])
        changed = {versions.database_of(path) for path in before if before[path] != call["outside"][path]}
        both = {path: (before[path], call["outside"][path]) for path in before if versions.database_of(path) in changed}
        return {path: pair for path, pair in both.items() if pair != (None, None)}


def is_of_a_file(change: Change) -> bool:
    """Folders are in a step too, and so is the journal of a database that changed."""
    is_file = any(each is not None and not versions.is_folder(each) for each in (change.before, change.after))
    return is_file and change.before != change.after


def _is_busy_behind(session: Session) -> bool:
    return bool(session.get("in_a_turn")) and session.get("background") == session["turn"]


def _names(call: OpenCall, path: str) -> bool:
    return _is_among(versions.database_of(path), call["named"], or_above=True) or _is_among(path, call["named"])


def _is_among(path: str, paths: Collection[str], *, or_above: bool = False) -> bool:
    within = any(not each or f"{path}/".startswith(f"{each}/") for each in paths)
    return within or (or_above and any(each.startswith(f"{path}/") for each in paths))


def _may_collide(first: OpenCall, second: OpenCall) -> bool:
    shared = any(_is_among(path, second["named"], or_above=True) for path in first["named"])
    return first["is_whole"] or second["is_whole"] or shared
