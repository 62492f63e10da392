"""The unit in which a call's effects are told."""

from __future__ import annotations

from crosshook.runtime.effects.shell.unknown import shown

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from crosshook.runtime.effects.shell.model import SimpleCommand


class Access:
    """One thing done to a `target`, by any route: a program, a redirection, a one-liner or a tool.

    read, send, create, overwrite, edit, delete, delete-tree, move, link, disable (loses a permission bit),
    unpack (unknown files land below it), and mention (in a prompt) take a resolved path, which may hold globs and
    unknowns. fetch takes a URL; sql, text and prompt take text; call takes the Event; unreadable takes the cause.
    The rest (drop, destroy, discard, unhooked, run-download, send-environment) say all by their name.

    `listed` says that `find` or the like supplied the path.
    """

    __slots__ = ("action", "command", "listed", "target", "words")

    def __init__(
        self, action: str, target: Any, command: SimpleCommand | None, words: str = "", listed: bool = False
    ) -> None:
        self.action = action
        self.target = target
        self.command = command
        self.words = words
        self.listed = listed

    def __str__(self) -> str:
        return shown(self.words) or str(self.command and self.command.as_written)
