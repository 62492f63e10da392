"""One project's store. One process holds it at a time, and a kill leaves it as it was at the last commit."""

from __future__ import annotations

import _sqlite3 as sqlite3  # `sqlite3` adds only adapters for dates, and doubles the time to import
import os
import time
import zlib

from crosshook.runtime import fastjson
from crosshook.runtime.store.folders import make_private_folder, replace_text
from crosshook.runtime.undo.copies import Copies
from crosshook.runtime.undo.places import DATABASE, SIZE, WAITING, folder_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from crosshook.runtime.undo.shapes import Notes, Rows, Step

VERSION = 1
TAKEN_BACK, LEFT = 1, 2  # what has become of a change
_TABLES = (
    "CREATE TABLE notes (text)",
    "CREATE TABLE folders (path PRIMARY KEY, stamp, below, rows)",
    "CREATE TABLE steps (id INTEGER PRIMARY KEY AUTOINCREMENT, time, session, about)",
    "CREATE TABLE changes (step, path, versions, fate, PRIMARY KEY (step, path))",
    "CREATE INDEX by_path ON changes (path)",
)


class StoreError(OSError):
    pass


class Damage(StoreError):
    pass


class Change:
    """`path` is from the root, or absolute for one outside it."""

    __slots__ = ("after", "before", "fate", "path", "step")

    def __init__(self, step: int, path: str, before: str | None, after: str | None, fate: int = 0) -> None:
        self.step, self.path, self.before, self.after, self.fate = step, path, before, after, fate


class Store:
    """Use it in a `with`. Any failure is an OSError, and a damaged database is set aside for a new one."""

    def __init__(self, root: str, *, folder: str | None = None, wait: float = 20, keeps: bool = True) -> None:
        self.root, self.folder = os.path.realpath(root), folder or folder_of(root)
        self._wait, self._keeps = wait, keeps

    def __enter__(self) -> Store:
        make_private_folder(self.folder)
        try:
            self._db = sqlite3.connect(os.path.join(self.folder, DATABASE), self._wait, isolation_level=None)
            self._begin()
        except (sqlite3.Error, StoreError) as error:
            self.__exit__(type(error), error, None)
        return self

    def _begin(self) -> None:
        self._db.execute("PRAGMA synchronous = OFF")
        self._db.execute("BEGIN EXCLUSIVE")
        self._db.execute("PRAGMA locking_mode = EXCLUSIVE")
        version = self._db.execute("PRAGMA user_version").fetchone()[0]
        if version > VERSION:
            raise StoreError("a newer crosshook wrote this store; upgrade crosshook")
        self.notes: Notes = {"root": self.root, "calls": {}, "sessions": {}, "repos": {}, "bytes": 0, "tidied": 0}
        if version:
            self.notes = unsealed("notes", (self._db.execute("SELECT text FROM notes").fetchone() or [None])[0])
        else:
            for statement in (*_TABLES, f"PRAGMA user_version = {VERSION}", "INSERT INTO notes VALUES ('')"):
                self._db.execute(statement)
        self.copies = Copies(self.folder, self.notes)

    def __exit__(self, kind: object, error: BaseException | None, _: object) -> None:
        try:
            if error is None and self._keeps:
                self._save()
        except sqlite3.Error as late:
            error = late
        finally:
            if hasattr(self, "_db"):
                self._db.close()
        is_damage = isinstance(error, Damage) or type(error) in (sqlite3.DatabaseError, sqlite3.IntegrityError)
        if is_damage or (isinstance(error, sqlite3.Error) and "no such" in str(error)):
            os.replace(os.path.join(self.folder, DATABASE), os.path.join(self.folder, f"{DATABASE}.damaged"))
            raise Damage("the store was damaged, so its steps are gone. It starts afresh at the next call") from None
        if isinstance(error, (sqlite3.Error, StoreError)):
            raise StoreError(str(error)) from None

    def commit(self) -> None:
        """The store stays ours."""
        self._save()
        self._db.execute("BEGIN EXCLUSIVE")

    def _save(self) -> None:
        self._db.execute("UPDATE notes SET text = ?", (sealed("notes", self.notes),))
        is_waiting = self.notes["calls"] or any(each.get("news") for each in self.notes["sessions"].values())
        waiting = os.path.join(self.folder, WAITING)
        if is_waiting:
            open(waiting, "ab").close()
        self._db.execute("COMMIT")
        if not is_waiting and os.path.exists(waiting):
            os.unlink(waiting)
        if self.copies.has_changed:
            replace_text(os.path.join(self.folder, SIZE), str(self.size()))

    def size(self) -> int:
        used, free, page = (
            self._db.execute(f"PRAGMA {n}").fetchone()[0] for n in ("page_count", "freelist_count", "page_size")
        )
        return int(self.notes["bytes"] + (used - free) * page)

    def outline(self, folder: str) -> tuple[str, dict[str, str]] | None:
        """A folder's stamp, and how much is kept of each folder in it. None if it has never been looked at."""
        found = self._db.execute("SELECT stamp, below FROM folders WHERE path = ?", (os.fsencode(folder),)).fetchone()
        return found and (found[0], {} if found[1] is None else unsealed(folder, found[1]))

    def outlines(self) -> dict[str, tuple[str, dict[str, str]]]:
        """Of every folder."""
        found = (
            (os.fsdecode(path), *rest) for path, *rest in self._db.execute("SELECT path, stamp, below FROM folders")
        )
        return {path: (stamp, {} if below is None else unsealed(path, below)) for path, stamp, below in found}

    def rows(self, folder: str) -> Rows:
        found = self._db.execute("SELECT rows FROM folders WHERE path = ?", (os.fsencode(folder),)).fetchone()
        rows: Rows = unsealed(folder, found[0]) if found else {}
        return rows

    def folders(self) -> list[str]:
        return [os.fsdecode(path) for (path,) in self._db.execute("SELECT path FROM folders")]

    def put_folder(self, folder: str, stamp: str, below: dict[str, str], rows: Rows) -> None:
        values = (os.fsencode(folder), stamp, sealed(folder, below) if below else None, sealed(folder, rows))
        self._db.execute("INSERT OR REPLACE INTO folders VALUES (?, ?, ?, ?)", values)

    def drop_folder(self, folder: str) -> None:
        self._db.execute("DELETE FROM folders WHERE path = ?", (os.fsencode(folder),))

    def version_at(self, path: str) -> str | None:
        """As the last scan found it."""
        folder, _, name = path.rpartition("/")
        row = self.rows(folder).get(name)
        return row[1] if row else None

    def put_step(self, step: Step) -> int:
        """A new one has the id 0, and is given its own."""
        step["id"] = step["id"] or self._db.execute("INSERT INTO steps DEFAULT VALUES").lastrowid or 0
        values = (step["time"], os.fsencode(step["session"]), sealed(step["id"], step), step["id"])
        self._db.execute("UPDATE steps SET time = ?, session = ?, about = ? WHERE id = ?", values)
        return step["id"]

    def step(self, number: int) -> Step | None:
        return next(iter(self._steps("id = ?", number)), None)

    def latest(self) -> int:
        return int(self._db.execute("SELECT max(id) FROM steps").fetchone()[0] or 0)

    def steps(self, session: str | None = None) -> list[Step]:
        """The oldest first."""
        return self._steps("1 = ?", 1) if session is None else self._steps("session = ?", os.fsencode(session))

    def _steps(self, condition: str, value: object) -> list[Step]:
        found = self._db.execute(f"SELECT id, about FROM steps WHERE {condition} ORDER BY id", (value,))
        return [unsealed(number, about) for number, about in found]

    def drop_step(self, number: int) -> None:
        self._db.execute("DELETE FROM changes WHERE step = ?", (number,))
        self._db.execute("DELETE FROM steps WHERE id = ?", (number,))

    def put_change(self, change: Change) -> None:
        versions = sealed((change.step, change.path), [change.before, change.after])
        values = (change.step, os.fsencode(change.path), versions, change.fate)
        self._db.execute("INSERT OR REPLACE INTO changes VALUES (?, ?, ?, ?)", values)

    def drop_change(self, change: Change) -> None:
        self._db.execute("DELETE FROM changes WHERE step = ? AND path = ?", (change.step, os.fsencode(change.path)))

    def changes(self, step: int) -> list[Change]:
        return self._changes("step = ?", step)

    def history(self, path: str) -> list[Change]:
        return self._changes("path = ?", os.fsencode(path))

    def _changes(self, condition: str, value: object) -> list[Change]:
        found = []
        for step, name, versions, fate in self._db.execute(
            f"SELECT * FROM changes WHERE {condition} ORDER BY step, path", (value,)
        ):
            path = os.fsdecode(name) if isinstance(name, bytes) else ""
            before, after = unsealed((step, path), versions)
            found.append(Change(step, path, before, after, fate))
        return found

    def touch(self) -> None:
        self.notes["used"] = time.time()


def sealed(key: object, value: object) -> bytes:
    """With a checksum that also covers what it is filed under, so that damage is never taken for data."""
    text = fastjson.dumps(value).encode()
    return b"%08x" % zlib.crc32(text, zlib.crc32(ascii(key).encode())) + text


def unsealed(key: object, data: object) -> Any:
    if not isinstance(data, bytes) or data[:8] != b"%08x" % zlib.crc32(data[8:], zlib.crc32(ascii(key).encode())):
        raise Damage
    return fastjson.loads(data[8:].decode())
