"""One writer at a time for each root, with no lock file in the repo or the home folder."""

import os
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from crosshook.editing.ledger import fingerprint

_thread = threading.local()


@contextmanager
def locked(root: Path) -> Iterator[None]:
    """Hold this from reading to applying. It waits for other processes and threads, and may be nested."""
    from tempfile import gettempdir

    from filelock import FileLock

    name = f"crosshook-{fingerprint(os.fsencode(f'{Path.home()} {os.path.realpath(root)}'))}.lock"
    held: set[str] = vars(_thread).setdefault("held", set())
    with ExitStack() as stack:
        if name not in held:
            stack.enter_context(FileLock(Path(gettempdir(), name)))
            held.add(name)
            stack.callback(held.remove, name)
        yield
