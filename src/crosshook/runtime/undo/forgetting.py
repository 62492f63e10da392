"""Forgets steps, the oldest first and never a current turn's, and deletes the copies that nothing then needs."""

from __future__ import annotations

import os
import time

from crosshook.runtime.undo import git_folders, places, versions
from crosshook.runtime.undo.copies import on_the_disk
from crosshook.runtime.undo.settings import Settings
from crosshook.runtime.undo.store import Store

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

_HOUR = 3600
_LEAST_BATCH = 8  # each round of forgetting takes at least this share of the steps, as the counting afterwards is slow
_CURRENT_SECONDS = 12 * _HOUR  # a session that has been silent for longer has no current turn


def oldest_first(store: Store, others: list[str]) -> Iterator[None]:
    """Frees more room at each turn, here and in the stores of other projects."""
    collect(store)
    yield
    times = sorted([*(when for _, when in _old_steps(store)), *(when for each in others for when in _ages(each))])
    batch = max(1, len(times) // _LEAST_BATCH)
    for until in (times[min(at + batch, len(times)) - 1] for at in range(0, len(times), batch)):
        _forget_steps(store, until)
        for folder in others:
            _forget_elsewhere(folder, until)
        yield


def _ages(folder: str) -> list[float]:
    """Of what may go in another store: steps, and all of it if it is not in use."""
    try:
        with Store("", folder=folder, wait=0, keeps=False) as other:
            return [*(when for _, when in _old_steps(other)), *[other.notes.get("used", 0)] * _is_idle(other)]
    except OSError:
        return []


def forget_the_expired(store: Store, settings: Settings, *, is_new: bool) -> None:
    now, sessions = time.time(), store.notes["sessions"]
    for name in [name for name, each in sessions.items() if now - each["seen"] > max(settings.keep_seconds, _HOUR)]:
        del sessions[name]
    if not is_new:
        for number in (number for number, when in _old_steps(store) if when < now - settings.keep_seconds):
            store.drop_step(number)
        collect(store)
    for folder in (each for each in places.every_store() if each != store.folder):
        database = os.path.join(folder, places.DATABASE)
        if os.path.exists(database) and now - os.path.getmtime(database) > 24 * _HOUR:
            _forget_elsewhere(folder, None)


def _is_idle(store: Store) -> bool:
    return time.time() - store.notes.get("used", 0) > _CURRENT_SECONDS


def _old_steps(store: Store) -> list[tuple[int, float]]:
    sessions = store.notes["sessions"].items()
    going = ((name, each) for name, each in sessions if each.get("in_a_turn"))
    current = {(name, each["turn"]) for name, each in going if time.time() - each["seen"] < _CURRENT_SECONDS}
    steps = store.steps()
    kept = {step["id"] for step in steps if (step["session"], step["turn"]) in current}
    kept |= {step["id"] for step in steps if step["undoes"] and kept.intersection(step["undoes"])}
    return [(step["id"], step["time"]) for step in steps if step["id"] not in kept]


def _forget_steps(store: Store, until: float) -> None:
    going = [number for number, when in _old_steps(store) if when <= until]
    for number in going:
        store.drop_step(number)
    if going:
        collect(store)


def _forget_elsewhere(folder: str, until: float | None) -> None:
    """With no time given, by that project's own `keep_days`. One that is in use just now is passed over."""
    import shutil

    try:
        with Store("", folder=folder, wait=0) as other:
            until = until or time.time() - Settings(other.notes.get("table", {}), other.notes["root"]).keep_seconds
            is_spent = _is_idle(other) and other.notes.get("used", 0) <= until
            _forget_steps(other, until)
        if is_spent:
            shutil.rmtree(folder)
    except OSError:
        return


def collect(store: Store) -> None:
    """Deletes the copies that nothing refers to, and counts the rest anew."""
    in_use = _in_use(store)
    names = {versions.held_by(each) for each in in_use if each and each != versions.LEFT_OUT}
    for name, _ in list(store.copies.listed()):
        if name not in names:
            os.unlink(store.copies.path(name))
    size = _thin_git_copies(
        store, {git_folders.copy_of(store, each) for each in in_use if each and versions.is_git(each)}, names
    )
    store.copies.count(size + sum(size for _, size in store.copies.listed()) - store.notes["bytes"])


def _in_use(store: Store) -> set[str | None]:
    calls = [*store.notes["calls"].values()]
    calls += [call for session in store.notes["sessions"].values() for call in session.get("unheard", {}).values()]
    found = {each for call in calls for each in call["outside"].values()}
    found.update(row[1] for folder in store.folders() for row in store.rows(folder).values())
    found.update(each for step in store.steps() for c in store.changes(step["id"]) for each in (c.before, c.after))
    return found


def _thin_git_copies(store: Store, of_steps: set[str], names: set[str]) -> int:
    """Lets go of what git has dropped, once the files that we need from it are copied. Gives the room still taken."""
    top, size, going = store.copies.git_copies, 0, []
    live = {os.path.join(top, str(repo["number"])): path for path, repo in store.notes["repos"].items()}
    for copy in (os.path.join(top, name) for name in (os.listdir(top) if os.path.isdir(top) else ())):
        source = os.path.join(store.root, live.get(copy, ""))
        stays = copy in of_steps or (copy in live and not git_folders.is_up_to_date(store, live[copy]))
        if not stays and copy not in live:
            going.append(copy)
            continue
        for path in (os.path.join(folder, name) for folder, _, files in os.walk(copy) for name in files):
            status, inner = os.lstat(path), os.path.relpath(path, copy)
            if not stays and inner.startswith("objects") and not os.path.lexists(os.path.join(source, inner)):
                going.append(path)
            elif status.st_nlink == 1:
                size += on_the_disk(status.st_size)
    if going:
        _salvage(store, names)
    for path in going:
        git_folders.remove(path)
    return size


def _salvage(store: Store, names: set[str]) -> None:
    from crosshook.runtime.store.asking_git import blob_sizes

    lacking = [name for name in names if name.isalnum() and not os.path.exists(store.copies.path(name))]
    for path in (path for path in store.notes["repos"] if git_folders.is_up_to_date(store, path)):
        held = blob_sizes(os.path.join(store.root, path), lacking)
        lacking = [name for name in lacking if name not in held]
    for name, data in store.copies.read(lacking):
        store.copies.put(name, data)
