"""What is noted of a call as it is followed: each command and each access, in the order in which they come."""

from __future__ import annotations

from crosshook.runtime.effects.shell.model import SimpleCommand, Walk, placeholders, resolve, shown
from crosshook.runtime.matching.spelling import home_folder, portable, respelt

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

# An access as a FileChange has it.
FILE_ACTIONS = {"create": "write", "overwrite": "write", "edit": "edit", "delete": "delete", "delete-tree": "delete"}
_OF_TEXT = ("fetch", "sql", "text", "prompt", "unreadable")


class Access:
    """One thing done to a `target`, by any route: a program, a redirection, a one-liner or a tool.

    read, send, create, overwrite, edit, delete, delete-tree, move, link, disable (loses a permission bit),
    unpack (unknown files land below it), and mention (in a prompt) take a resolved path, which may hold globs and
    unknowns. fetch takes a URL; sql, text and prompt take text; unreadable takes the cause.
    call, search and content take the Event.
    made takes a copy's path and its sources, and connect the databases that a one-liner opens.
    The rest (drop, destroy, discard, unhooked, run-download, send-environment) say all by their name.

    `listers` are the `find` or the like that supplied the path, which is then `listed`.
    """

    __slots__ = ("action", "command", "listers", "target", "words")

    def __init__(
        self,
        action: str,
        target: Any,
        command: SimpleCommand | None,
        words: str = "",
        listers: Sequence[SimpleCommand] = (),
    ) -> None:
        self.action = action
        self.target = target
        self.command = command
        self.words = words
        self.listers = listers

    @property
    def listed(self) -> bool:
        return bool(self.listers)

    def __str__(self) -> str:
        return shown(self.words) or str(self.command and self.command.as_written)


class Survey:
    """Each of `steps` is an access or a command, with the walk that it was found in and the name that it goes by.

    That name is `@` and the action, or the program: `@computed` where only running would tell, and empty for a use that
    does no harm, such as `--help`. A command's accesses come before it.
    """

    def __init__(self, root: str, cwd: str | None = None, home: str | None = None) -> None:
        self.root = portable(root)
        self.home = respelt(portable(home) if home else home_folder(), self.root)
        self.cwd = self.respelt(portable(cwd or root))
        self.walk = Walk()  # that of the text in hand
        self.text = ""  # the command, or the text that a tool adds and removes
        self.steps: list[tuple[Walk, str, Access | SimpleCommand]] = []
        self.memo: dict[object, Any] = {}  # for what would otherwise search the whole walk each time

    def access(
        self,
        action: str,
        target: object,
        command: SimpleCommand | None,
        words: str = "",
        listers: Sequence[SimpleCommand] = (),
    ) -> None:
        if isinstance(target, str) and target.startswith("/") and action not in _OF_TEXT:
            target = self.respelt(target)
        self.steps.append((self.walk, "@" + action, Access(action, target, command, words, listers)))

    def respelt(self, path: str) -> str:
        """As the project and the home folder are spelt."""
        return respelt(respelt(path, self.home), self.root)

    def shell(self, text: str, cwd: str, shell: str | None = None) -> None:
        """Follows a command line that the call hands on."""
        raise NotImplementedError

    def with_root(self, path: str) -> str:
        """A guess at the usual ways of naming the project. It is judged beside the path, and never in its place."""
        for mark in placeholders(path)[:1]:
            source = shown(mark).rstrip("}")
            names_it = "rev-parse --show-toplevel" in source or source.endswith(("_PROJECT_DIR", "GITHUB_WORKSPACE"))
            if names_it and path.startswith(mark):
                return resolve(self.root + path[len(mark) :], "/")
        return path
