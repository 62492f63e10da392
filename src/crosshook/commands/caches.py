"""What a repo's hooks leave on this machine, outside the repo."""

import os
import shutil
from contextlib import suppress
from pathlib import Path

from crosshook.config import Scope
from crosshook.runtime.store.folders import own_folder
from crosshook.runtime.store.logfiles import file_numbers, log_folder


def clear_compiled_code(scope: Scope) -> None:
    """That of every Python which has run this scope's launcher."""
    cache = Path(own_folder("cache"))
    runtime = os.fsencode(scope.folder / "crosshook.py")
    for folder in cache.glob("code/*/"):
        # A folder's name is a hash that includes the Python's version, but what it keeps names the runtime's path.
        kept = (folder / name for name in ("start", "names"))
        with suppress(OSError):
            if any(path.is_file() and runtime in path.read_bytes() for path in kept):
                shutil.rmtree(folder)


def log_note(scope: Scope) -> list[str]:
    if scope.user:
        return ["Each project's audit log stays. To read one: crosshook log"]
    folder = log_folder(str(scope.root))
    return [f"The audit log stays, in {scope.shown(Path(folder))}."] if file_numbers(folder) else []
