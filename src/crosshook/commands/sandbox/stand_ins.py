"""A mount needs something to cover. What is missing is made empty, and the last run to end removes it again."""

import fcntl
import json
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from crosshook.runtime.store.folders import SANDBOXES, make_private_folder, state_home

SCRATCH = ".run"


def _empty(path: Path) -> bytes:
    return b"{}\n" if path.suffix in (".json", ".jsonc") else b""


class StandIns:
    def __init__(self, listing: Path) -> None:
        self._listing = listing

    def make(self, path: Path, *, is_folder: bool) -> None:
        if os.path.lexists(path) or not os.access(next(filter(Path.exists, path.parents)), os.W_OK):
            return
        self.make(path.parent, is_folder=True)
        with self._listing.open("a", encoding="ascii") as listing:  # first, so that a killed run's are found too
            listing.write(json.dumps(str(path)) + "\n")
        with suppress(FileExistsError):  # another run has just made it
            if is_folder:
                path.mkdir(0o700)
            else:
                path.touch(0o600, exist_ok=False)
                path.write_bytes(_empty(path))

    def remove_the_unused(self) -> None:
        for line in reversed(self._listing.read_text("ascii").splitlines()):
            with suppress(OSError, ValueError):
                path = Path(json.loads(line))
                if path.is_dir():
                    path.rmdir()
                elif path.is_file() and not path.is_symlink() and path.read_bytes() == _empty(path):
                    path.unlink()
        self._listing.write_bytes(b"")
        for scratch in self._listing.parent.glob(f"*{SCRATCH}"):  # of a run that was killed
            shutil.rmtree(scratch, ignore_errors=True)


@contextmanager
def standing_in() -> Iterator[StandIns]:
    listing = Path(state_home(), SANDBOXES, "stand-ins")
    make_private_folder(str(listing.parent))
    stand_ins = StandIns(listing)
    with listing.open("a") as lock:
        fcntl.flock(lock, fcntl.LOCK_SH)
        try:
            yield stand_ins
        finally:
            with suppress(BlockingIOError):  # another run's mounts rest on them
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                stand_ins.remove_the_unused()
