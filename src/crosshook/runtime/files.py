"""What a tool call does to files."""

from __future__ import annotations

import os

from crosshook.runtime import hints
from crosshook.runtime.value import Value


class Edit(Value):
    """One replacement. `old` is empty for an insertion."""

    __slots__ = ("new", "old")

    def __init__(self, old: str, new: str) -> None:
        self.old = old
        self.new = new

    def __iter__(self) -> hints.Iterator[str]:
        return iter((self.old, self.new))


class FileChange(Value):
    """One file that a call touches.

    `action` is write, edit, delete, rename or read. `new_path` is set for a rename. `content` is the text about to
    be written to this file, or None when there is none or it is not known.
    """

    __slots__ = ("action", "content", "edits", "new_path", "path")

    def __init__(
        self,
        path: str,
        action: str,
        new_path: str | None = None,
        content: str | None = None,
        edits: hints.Iterable[Edit] = (),
    ) -> None:
        self.path = path
        self.action = action
        self.new_path = new_path
        self.content = content
        self.edits = list(edits)

    def resolved(self, cwd: str | None) -> FileChange:
        """The same change with absolute paths."""
        new_path = self.new_path and absolute(self.new_path, cwd)
        return FileChange(absolute(self.path, cwd), self.action, new_path, self.content, self.edits)

    def to_dict(self) -> dict[str, hints.Any]:
        edits = [{"old": edit.old, "new": edit.new} for edit in self.edits]
        return {
            "path": self.path,
            "action": self.action,
            "new_path": self.new_path,
            "content": self.content,
            "edits": edits,
        }

    @classmethod
    def from_dict(cls, data: dict[str, hints.Any]) -> FileChange:
        edits = [Edit(edit["old"], edit["new"]) for edit in data.get("edits") or ()]
        return cls(data["path"], data["action"], data.get("new_path"), data.get("content"), edits)


def absolute(path: str, cwd: str | None) -> str:
    """`path` anchored at `cwd` and normalised, by its text alone. Windows paths get forward slashes."""
    if path.startswith("file://"):
        from urllib.parse import unquote

        path = "/" + unquote(path[len("file://") :].partition("/")[2])
    if path == "~" or path.startswith(("~/", "~\\")):
        path = os.path.expanduser("~") + path[1:]
    if _drive(path) or (cwd and _drive(cwd)):
        path = path.replace("\\", "/")
    if cwd and not path.startswith("/") and not _drive(path):
        path = f"{absolute(cwd, None)}/{path}"
    drive = _drive(path)
    if drive:
        path = path[path.index(":") + 1 :]
    return drive + _normalised(path)


def _drive(path: str) -> str:
    head = path[1:4] if path.startswith("/") else path[:3]  # Cursor spells C:/x as /C:/x
    return head[:2] if head[1:] in (":/", ":\\") and head[0].isalpha() else ""


def _normalised(path: str) -> str:
    rooted = path.startswith("/")
    parts: list[str] = []
    for part in path.split("/"):
        if part == ".." and parts and parts[-1] != "..":
            parts.pop()
        elif part not in ("", ".") and not (part == ".." and rooted):
            parts.append(part)
    return ("/" if rooted else "") + "/".join(parts) or "."


def saved_text(data: bytes) -> str:
    """A file as editors save it: UTF-8, with or without a BOM, or UTF-16 with one."""
    return data.decode("utf-16" if data[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig", "replace")
