"""The plain records that an Event holds: its commands, and what it does to files."""

from __future__ import annotations

from crosshook.runtime import hints
from crosshook.runtime.matching.spelling import absolute


class Value:
    """Compares and prints by the names in `__slots__`."""

    __slots__: tuple[str, ...] = ()

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and all(getattr(self, n) == getattr(other, n) for n in self.__slots__)

    def __repr__(self) -> str:
        fields = ((name, getattr(self, name)) for name in self.__slots__)
        return f"{type(self).__name__}({', '.join(f'{name}={value!r}' for name, value in fields if value)})"


class Command(Value):
    """One simple command: its `program` without a folder, its `arguments` after expansion, and the folder it runs in.

    A value that only running would tell stays as it was written, such as `$name` or `$(date)`.
    """

    __slots__ = ("arguments", "cwd", "program")

    def __init__(self, program: str, arguments: hints.Iterable[str], cwd: str) -> None:
        self.program = program
        self.arguments = list(arguments)
        self.cwd = cwd

    def to_dict(self) -> dict[str, hints.Any]:
        return {"program": self.program, "arguments": self.arguments, "cwd": self.cwd}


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


def saved_text(data: bytes) -> str:
    """A file as editors save it: UTF-8, with or without a BOM, or UTF-16 with one."""
    return data.decode("utf-16" if data[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8", "replace").removeprefix(
        "\ufeff"
    )
