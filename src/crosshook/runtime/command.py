"""What a shell call runs."""

from __future__ import annotations

from crosshook.runtime import hints
from crosshook.runtime.value import Value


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
