"""Lets each check change the sandbox's copy, and takes that back."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from crosshook.runtime.errors import CrosshookError
from crosshook.runtime.undo.git_folders import remove

LINKED = ("node_modules", ".venv", "venv")  # too large to copy


class FreshCopy:
    """Of the working folder, as it is now."""

    def __init__(self) -> None:
        self._kept = tempfile.TemporaryDirectory(prefix="crosshook-")
        self._stamps = _stamps()
        for path in (path for path in self._stamps if path.is_file()):
            (self._kept.name / path).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(path, self._kept.name / path)

    @contextmanager
    def changed(self) -> Iterator[None]:
        try:
            yield
        finally:
            now = _stamps()
            for path in (path for path in now if now[path] != self._stamps.get(path)):
                remove(str(path))
            for path in (path for path in self._stamps if now.get(path) != self._stamps[path]):
                path.parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(self._kept.name / path, path) if self._stamps[path] else path.mkdir(exist_ok=True)
            self._stamps = _stamps()


def put(name: str, text: str) -> None:
    path = Path(name).resolve()
    if not path.is_relative_to(Path.cwd().resolve()):  # as through node_modules, which is the real one
        raise CrosshookError(f"a check can write only in the copy of the project, and {name} lies outside it")
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode())


def _stamps() -> dict[Path, tuple[int, ...]]:
    """A folder's is empty."""
    found: dict[Path, tuple[int, ...]] = {}
    for parent, folders, files in os.walk("."):
        folders[:] = [name for name in folders if parent != "." or name not in LINKED]
        found |= {Path(parent, name): () for name in folders}
        for path in (Path(parent, name) for name in files):
            found[path] = (status := path.lstat()).st_size, status.st_mtime_ns, status.st_ctime_ns
    return found
