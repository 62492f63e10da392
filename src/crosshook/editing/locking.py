"""One writer at a time for each root, with no lock file in the repo or the home folder."""

from __future__ import annotations

import os
import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from crosshook.editing.ledger import fingerprint

_thread = threading.local()


def _lock_folder(folder: str, stack: ExitStack) -> bool:
    """False where folders cannot be locked: on Windows, and on some network file systems."""
    if sys.platform == "win32":
        return False
    import fcntl

    try:
        descriptor = os.open(folder, os.O_RDONLY)
        stack.callback(os.close, descriptor)
        fcntl.flock(descriptor, fcntl.LOCK_EX)
    except OSError:
        return False
    return True


def _lock_in_temp_folder(folder: str, stack: ExitStack) -> None:
    import tempfile

    from filelock import FileLock

    stack.enter_context(FileLock(Path(tempfile.gettempdir(), f"crosshook-{fingerprint(os.fsencode(folder))}.lock")))


@contextmanager
def locked(root: Path) -> Iterator[None]:
    """Hold this from reading to applying. It waits for other processes and threads, and may be nested."""
    folder = os.path.realpath(root)
    held: set[str] = vars(_thread).setdefault("held", set())
    with ExitStack() as stack:
        if folder not in held:
            if not _lock_folder(folder, stack):
                _lock_in_temp_folder(folder, stack)
            held.add(folder)
            stack.callback(held.remove, folder)
        yield
