"""What one hook call leaves for the next in the same session: counts, and the files that the agent has made."""

import os
import time

from crosshook.runtime.checksum import checksum
from crosshook.runtime.store.appending import opened_to_append
from crosshook.runtime.store.folders import forget_old_files, make_private_folder, state_folder
from crosshook.runtime.store.memory import TRIAL_STATE

_WRITE_FOLLOWS_WITHIN = 60  # seconds after its hook


class Tally:
    """The count is a file's size, so calls at the same moment cannot spoil it. A disk that fails counts nothing."""

    def __init__(self, root: str, *key: object) -> None:
        self._folder = os.path.join(os.environ.get(TRIAL_STATE) or state_folder(root), "tallies")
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
            with open(opened_to_append(self._path), "ab") as file:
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


class OwnFiles:
    """One marker for each file, dated by the agent's last write to it. A disk that fails makes no file its own."""

    def __init__(self, root: str, session: str) -> None:
        self._folder = os.path.join(state_folder(root), "own-files")
        self._session = session

    def _marker(self, path: str) -> str:
        return os.path.join(self._folder, checksum(ascii((self._session, path)).encode()))

    def __contains__(self, path: str) -> bool:
        try:
            return -2 <= os.stat(path).st_mtime - os.stat(self._marker(path)).st_mtime <= _WRITE_FOLLOWS_WITHIN
        except (OSError, ValueError):
            return False

    def note_write(self, path: str) -> None:
        """The agent is about to write text of its own there."""
        marker = self._marker(path)
        try:
            if not os.path.lexists(path):
                make_private_folder(self._folder)
                if time.time() - os.stat(self._folder).st_mtime > 3600:
                    forget_old_files(self._folder)
            elif path not in self:
                os.unlink(marker)
                return
            with open(marker, "wb") as file:
                file.write(b".")
        except (OSError, ValueError):
            pass
