"""Says when to forget: past the machine's limit, and for what is old, once an hour."""

from __future__ import annotations

import os
import time

from crosshook.runtime.undo import places
from crosshook.runtime.undo.settings import Settings, max_bytes
from crosshook.runtime.undo.store import Store

_HOUR = 3600


class Room:
    def __init__(self, store: Store) -> None:
        self._store, self.limit = store, max_bytes()
        self._measure()

    def _measure(self) -> None:
        self._others = {each: _size_of(each) for each in places.every_store() if each != self._store.folder}
        self._beside_the_copies = sum(self._others.values()) + self._store.size() - self._store.notes["bytes"]

    def fits(self, size: int) -> bool:
        return self._beside_the_copies + self._store.notes["bytes"] + size <= self.limit

    def make(self, size: int) -> None:
        """Only before a scan has kept anything, since its new copies are not yet on record."""
        size = min(size, self.limit // 4)  # one flood of new files must not wipe out all history
        if self.fits(size):
            return
        from crosshook.runtime.undo.forgetting import oldest_first

        for _ in oldest_first(self._store, list(self._others)):
            self._measure()
            if self.fits(size):
                return


def _size_of(folder: str) -> int:
    try:
        with open(os.path.join(folder, places.SIZE), encoding="ascii") as file:
            return int(file.read())
    except (OSError, ValueError):
        return 0


def tidy(store: Store, settings: Settings) -> None:
    """At most once an hour."""
    now, notes = time.time(), store.notes
    if 0 <= now - notes["tidied"] < min(_HOUR, settings.keep_seconds):
        return
    from crosshook.runtime.undo.forgetting import forget_the_expired

    is_new, notes["tidied"] = not notes["tidied"], now
    forget_the_expired(store, settings, is_new=is_new)
