"""A count that one hook call leaves for the next in the same session."""

from __future__ import annotations

import os

from crosshook.runtime.checksum import checksum
from crosshook.runtime.store.folders import forget_old_files, make_private_folder, state_folder


class Tally:
    """The count is a file's size, so calls at the same moment cannot spoil it. A disk that fails counts nothing."""

    def __init__(self, root: str, *key: object) -> None:
        self._folder = os.path.join(state_folder(root), "tallies")
        self._path = os.path.join(self._folder, checksum(ascii(key).encode()))

    def count(self) -> int:
        try:
            return os.stat(self._path).st_size
        except OSError:
            return 0

    def add(self) -> bool:
        """False if it could not be stored."""
        try:
            make_private_folder(self._folder)
            if not self.count():
                forget_old_files(self._folder)
            with open(self._path, "ab") as file:
                file.write(b".")
        except OSError:
            return False
        return True

    def can_be_kept(self) -> bool:
        """False on a full or read-only disk, where a count of nothing proves nothing."""
        probe = Tally.__new__(Tally)
        probe._folder, probe._path = self._folder, f"{self._path}.{os.getpid()}"
        kept = probe.add()
        probe.clear()
        return kept

    def clear(self) -> None:
        try:
            os.unlink(self._path)
        except OSError:
            pass
