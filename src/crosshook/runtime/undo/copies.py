"""The contents of files, each under the id that git would give it. Nothing is handed out unless it fits its id."""

from __future__ import annotations

import os

from crosshook.runtime.store.folders import make_private_folder

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Iterator

    from crosshook.runtime.undo.shapes import Notes

_SHA256_LENGTH = 64
_BATCH = 200
_BLOCK = 4096


def id_of(data: bytes, like: str = "") -> str:
    """In the hash that the id `like` has."""
    import hashlib

    digest = hashlib.new("sha256" if len(like) == _SHA256_LENGTH else "sha1", b"blob %d\0" % len(data))
    digest.update(data)
    return digest.hexdigest()


def content_of(path: str) -> bytes:
    """A file's bytes, or a link's text."""
    if os.path.islink(path):
        return os.fsencode(os.readlink(path))
    flags = os.O_RDONLY | getattr(os, "O_NONBLOCK", 0) | getattr(os, "O_BINARY", 0)  # it may have become a pipe
    with open(os.open(path, flags), "rb") as file:
        return file.read() or b""


def on_the_disk(size: int) -> int:
    return -(-size // _BLOCK) * _BLOCK


class Copies:
    def __init__(self, store: str, notes: Notes) -> None:
        self.folder, self.git_copies = os.path.join(store, "copies"), os.path.join(store, "git")
        self._notes, self.has_changed = notes, False

    def count(self, size: int) -> None:
        self._notes["bytes"] += size
        self.has_changed = True

    def path(self, name: str) -> str:
        return os.path.join(self.folder, name[:2], name[2:])

    def has(self, name: str, data: bytes) -> bool:
        try:
            return os.lstat(self.path(name)).st_size == len(data) and self._own(name) == data
        except OSError:
            return False

    def put(self, name: str, data: bytes) -> None:
        path, staged = self.path(name), os.path.join(self.folder, "new")
        if not os.path.isdir(os.path.dirname(path)):
            make_private_folder(os.path.dirname(path))
        try:
            with open(
                os.open(staged, os.O_WRONLY | os.O_CREAT | os.O_TRUNC | getattr(os, "O_BINARY", 0), 0o600), "wb"
            ) as file:
                file.write(data)
        except OSError:
            os.unlink(staged)
            raise
        os.replace(staged, path)
        self.count(on_the_disk(len(data)))

    def _own(self, name: str) -> bytes | None:
        try:
            return content_of(self.path(name))
        except OSError:
            return None

    def read(self, names: Collection[str]) -> Iterator[tuple[str, bytes]]:
        """Those of which there is a sound copy: ours, or else git's."""
        lacking = []
        for name in names:
            data = self._own(name)
            if data is not None and id_of(data, name) == name:
                yield name, data
            else:
                lacking.append(name)
        for start in range(0, len(lacking), _BATCH):
            yield from self._from_git(lacking[start : start + _BATCH])

    def _from_git(self, names: list[str]) -> Iterator[tuple[str, bytes]]:
        from crosshook.runtime.store.asking_git import blobs

        kept = os.listdir(self.git_copies) if os.path.isdir(self.git_copies) else []
        live = [os.path.join(self._notes["root"], path) for path in self._notes["repos"]]
        for folder in (*(os.path.join(self.git_copies, each) for each in kept), *live):
            sound = {name: data for name, data in blobs(folder, names).items() if id_of(data, name) == name}
            yield from sound.items()
            names = [name for name in names if name not in sound]
            if not names:
                return

    def listed(self) -> Iterator[tuple[str, int]]:
        """Each id, and the room that its copy takes."""
        for folder, _, names in os.walk(self.folder):
            for name in names if folder != self.folder else ():
                yield os.path.basename(folder) + name, on_the_disk(os.lstat(os.path.join(folder, name)).st_size)
