"""The hashes of a repo's files as a person accepted them, and the copies that were kept then."""

from __future__ import annotations

import hashlib
import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Mapping


def pin(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


class Pins:
    """Names start at `checkout`, and at `copies`. A pin of None stands for a file that did not exist."""

    def __init__(self, pins: Mapping[str, str | None], checkout: str, copies: str) -> None:
        self._pins, self.checkout, self._copies = pins, checkout, copies

    def first_changed(self, names: Collection[str]) -> str | None:
        return next((name for name in names if _pin_of(os.path.join(self.checkout, name)) != self._pins[name]), None)

    def vouch_for(self, name: str) -> bool:
        return bool(self._pins.get(name)) and not self.first_changed([name])

    def have_copies_of(self, names: Collection[str]) -> bool:
        return all(self._pins[name] and _pin_of(os.path.join(self._copies, name)) == self._pins[name] for name in names)


def _pin_of(path: str) -> str | None:
    try:
        with open(path, "rb") as file:
            return pin(file.read())
    except OSError:
        return None
