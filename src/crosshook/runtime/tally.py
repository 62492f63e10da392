"""A count that one hook call leaves for the next in the same session."""

from __future__ import annotations

import os
import time

from crosshook.runtime import state

_KEPT_SECONDS = 30 * 24 * 3600


class Tally:
    """The count is a file's size, so calls at the same moment cannot spoil it. A disk that fails counts nothing."""

    def __init__(self, root: str, *key: object) -> None:
        self._folder = os.path.join(state.state_folder(root), "tallies")
        self._path = os.path.join(self._folder, state.checksum(ascii(key).encode()))

    def count(self) -> int:
        try:
            return os.stat(self._path).st_size
        except OSError:
            return 0

    def add(self) -> bool:
        """False if it could not be stored."""
        try:
            state.make_private_folder(self._folder)
            if not self.count():
                self._forget_old_sessions()
            with open(self._path, "ab") as file:
                file.write(b".")
        except OSError:
            return False
        return True

    def clear(self) -> None:
        try:
            os.unlink(self._path)
        except OSError:
            pass

    def _forget_old_sessions(self) -> None:
        for entry in os.scandir(self._folder):
            try:
                if time.time() - entry.stat().st_mtime > _KEPT_SECONDS:
                    os.unlink(entry.path)
            except FileNotFoundError:
                continue
