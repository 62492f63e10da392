"""Recent stops, and what a person has allowed. They are kept outside every repo, and known by the stop's id.

ID.SCOPE.stop   what stopped the call at that scope
ID.grant        a person's leave for it
ID.NONCE.*      one mark for each scope that has used a grant which was for once
ID.passed-on    the agent has handed the id to a tool, so a prompt that holds it may not be the person's
liftable        dated by the latest stop that can be lifted

A project's sandbox has a store of its own, which it sees in place of the usual one. A hook reads only the store that it
sees, so nothing that is written inside grants a call outside. A person's commands name the store, with `at`.
"""

from __future__ import annotations

import os
import time

from crosshook.runtime import fastjson
from crosshook.runtime.store.folders import SANDBOXES, make_private_folder, replace_text, state_home

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from crosshook.runtime.store.records import Grant, Stop

VERSION = 1
ID_LENGTH = 8
STOP_SECONDS = 24 * 3600  # for which a stop can be allowed
ONCE_SECONDS = 3600  # for which a grant for one call waits for that call
_OTHER_SCOPES_SECONDS = 600  # for which the call's other scopes may still use it
_KEPT_SECONDS = 7 * 24 * 3600


class NotGranted(Exception):
    """The text says why, and what to do."""


def folder() -> str:
    return os.path.join(state_home(), "answers")


def every_folder() -> list[str]:
    sandboxes = os.path.join(state_home(), SANDBOXES)
    keys = sorted(os.listdir(sandboxes)) if os.path.isdir(sandboxes) else []
    return [folder(), *(os.path.join(sandboxes, key, "answers") for key in keys)]


def folder_that_stopped(stop_id: str) -> str:
    """The store of the last time that the call was stopped."""
    return max(every_folder(), key=lambda at: max((stop["time"] for stop in stops(stop_id, at)), default=0))


def is_id(word: str) -> bool:
    return len(word) == ID_LENGTH and all(character in "0123456789abcdef" for character in word)


def names(at: str = "") -> list[str]:
    try:
        return os.listdir(at or folder())
    except OSError:
        return []


def note_stop(stop: Stop) -> None:
    """Raises OSError if it cannot be kept."""
    _forget_old()
    _write(f"{stop['id']}.{stop['scope']}.stop", stop)
    if stop["liftable"]:
        take_mark("liftable", 0)
        mark("liftable")


def stops(stop_id: str | None = None, at: str = "") -> list[Stop]:
    """Oldest first."""
    wanted = [name for name in names(at) if name.endswith(".stop") and stop_id in (None, name.partition(".")[0])]
    return sorted(filter(None, (_read(name, at) for name in wanted)), key=lambda stop: stop["time"])


def latest_stops(stop_id: str, at: str = "") -> list[Stop]:
    """Those of the last time that the call was stopped, one for each scope that stopped it."""
    found = stops(stop_id, at)
    return [stop for stop in found if stop["time"] > found[-1]["time"] - _OTHER_SCOPES_SECONDS]


def grant(stop_id: str, by: str, seconds: float | None = 0, *, keep: bool = True, at: str = "") -> Grant:
    """For one call, or with `seconds` for that long, or with None for good. Raises NotGranted."""
    found, now = latest_stops(stop_id, at), time.time()
    if not found:
        raise NotGranted(f'no stop has the id "{stop_id}". To see the latest one, run: crosshook why')
    stop = found[-1]
    earlier: Grant | None = _read(f"{stop_id}.grant", at)
    if not all(each["liftable"] for each in found):
        raise NotGranted(f"stop {stop_id} is final. To see what would have to change, run: crosshook why {stop_id}")
    if now - stop["time"] > STOP_SECONDS:
        raise NotGranted(f"stop {stop_id} has expired. Have the agent try the call again")
    if earlier and earlier["once"] and (_used_at(earlier, at) or 0) > stop["time"]:
        raise NotGranted(f"stop {stop_id} was allowed, and that is used up. Have the agent try the call again")
    if earlier and earlier["once"] and seconds == 0 and is_waiting(earlier, at):
        return earlier  # each scope hears the person's reply
    expires = None if seconds is None else now + (seconds or ONCE_SECONDS)
    made: Grant = {
        "version": VERSION,
        "id": stop_id,
        "time": now,
        "expires": expires,
        "once": seconds == 0,
        "by": by,
        "nonce": f"{int(stop['time'] * 1000):x}",
        "fingerprint": stop["fingerprint"],
        "root": stop["root"],
        "call": stop["call"],
    }
    if keep:
        keep_grant(made, at)
    return made


def keep_grant(given: Grant, at: str) -> None:
    _write(f"{given['id']}.grant", given, at)


def grants(at: str = "") -> list[Grant]:
    """Those that would let a call through now."""
    kept = (_read(name, at) for name in sorted(names(at)) if name.endswith(".grant"))
    return [each for each in kept if each and is_waiting(each, at)]


def is_waiting(given: Grant, at: str = "") -> bool:
    return _is_current(given) and not (given["once"] and _used_at(given, at))


def revoke(stop_id: str) -> None:
    for at in every_folder():
        if f"{stop_id}.grant" in names(at):
            os.unlink(os.path.join(at, f"{stop_id}.grant"))


def use(fingerprint: str, scope: str) -> Grant | None:
    """The grant for that call, if there is one. Of two calls at the same moment, one alone gets a grant for once."""
    given: Grant | None = _read(f"{fingerprint[:ID_LENGTH]}.grant")
    if not given or given.get("fingerprint") != fingerprint or not _is_current(given):
        return None
    if not given["once"]:
        return given
    if time.time() - (_used_at(given) or time.time()) > _OTHER_SCOPES_SECONDS:
        return None
    return given if mark(f"{given['id']}.{given['nonce']}.{scope}") else None


def mark(name: str) -> bool:
    """False if that mark was there already, or cannot be made."""
    try:
        make_private_folder(folder())
        os.close(os.open(os.path.join(folder(), name), os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600))
    except OSError:
        return False
    return True


def has_mark(name: str, seconds: float = _KEPT_SECONDS) -> bool:
    return 0 <= time.time() - (_changed_at(name) or 0) < seconds


def take_mark(name: str, seconds: float) -> bool:
    """Removes it, and says whether it was there and that recent."""
    recent = has_mark(name, seconds)
    try:
        os.unlink(os.path.join(folder(), name))
    except OSError:
        return False
    return recent


def _is_current(given: Grant) -> bool:
    try:
        return given["expires"] is None or given["time"] - 60 <= time.time() < given["expires"]
    except (KeyError, TypeError):
        return False


def _used_at(given: Grant, at: str = "") -> float | None:
    marks = [name for name in names(at) if name.startswith(f"{given['id']}.{given['nonce']}.")]
    return min(filter(None, (_changed_at(name, at) for name in marks)), default=None)


def _changed_at(name: str, at: str = "") -> float | None:
    try:
        return os.stat(os.path.join(at or folder(), name)).st_mtime
    except OSError:
        return None


def _read(name: str, at: str = "") -> Any:
    """None for anything but a whole record of this version, so that a damaged store grants nothing."""
    try:
        record = fastjson.load_file(os.path.join(at or folder(), name))
        wanted = _GRANT_KEYS if name.endswith(".grant") else _STOP_KEYS
        return record if record["version"] == VERSION and record.keys() >= wanted and record["time"] > 0 else None
    except (OSError, ValueError, LookupError, TypeError):
        return None


def _write(name: str, record: Stop | Grant, at: str = "") -> None:
    make_private_folder(at or folder())
    replace_text(os.path.join(at or folder(), name), fastjson.dumps(record))


def _forget_old() -> None:
    for name in names():
        if not has_mark(name) and not (name.endswith(".grant") and (given := _read(name)) and _is_current(given)):
            take_mark(name, 0)


_GRANT_KEYS = {"id", "time", "expires", "once", "by", "nonce", "fingerprint", "root", "call"}
_STOP_KEYS = {"id", "time", "scope", "liftable", "fingerprint", "root", "call", "agent", "session", "objections"}
