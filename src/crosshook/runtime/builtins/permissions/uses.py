"""What one tool call would run, read, write and fetch."""

from __future__ import annotations

import os

from crosshook.runtime.files import absolute

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from crosshook.runtime.event import Event
    from crosshook.runtime.shell.model import Command, Walk

# Any other program is taken to read each existing file that it is given.
_NOT_READERS = "[ basename cd chmod dirname du echo find ls mkdir printf pushd realpath rm rmdir stat tee test touch"
_FETCHERS = ("curl", "wget", "http", "https", "xh", "aria2c")


class Uses:
    def __init__(self, event: Event, root: str) -> None:
        self.event = event
        self.cwd = event.cwd or root
        self._walk: Walk | None = None
        self._lines: list[list[str]] | None = None

    @property
    def walk(self) -> Walk:
        if self._walk is None:
            from crosshook.runtime.shell.walk import walk
            from crosshook.runtime.tools import key_for

            key = key_for("cwd", {}, self.event.input)
            folder = absolute(str(self.event.input[key]), self.cwd) if key else self.cwd
            self._walk = walk(self.event.command or "", folder)
        return self._walk

    def commands(self) -> list[Command]:
        return self.walk.commands if self.event.kind == "shell" else []

    @property
    def command_lines(self) -> list[list[str]]:
        """Each argv. A program that is only known when it runs, `$(which x)`, counts as each word of its source."""
        from crosshook.runtime.shell.unknown import is_known, shown

        if self._lines is not None:
            return self._lines
        lines = self._lines = []
        for command in self.commands():
            programs = command.argv[:1]
            if not is_known(command.argv[0]):
                source = shown(command.argv[0])
                programs += "".join(" " if char in "$(){}`'\":" else char for char in source).split()
            lines += [[shown(program), *map(shown, command.args)] for program in programs[:32]]
        return lines

    def written(self) -> Iterator[str]:
        for change in self.event.files:
            if change.action != "read":
                yield from (absolute(path, self.cwd) for path in (change.path, change.new_path) if path)

    def read(self) -> Iterator[str]:
        # A rename would move the text out from under the rule.
        yield from (
            absolute(change.path, self.cwd) for change in self.event.files if change.action in ("read", "rename")
        )
        if self.event.kind == "search" and not self.event.files:
            yield self.cwd
        if self.event.kind != "shell":
            return
        yield from (stream.path for stream in self.walk.files if stream.path and stream.mode == "<")
        not_readers = _NOT_READERS.split()
        for command in self.commands():
            if command.name not in not_readers and not command.remote:
                for arg in command.args:
                    for name in {arg, arg.rpartition("=")[2].lstrip("@"), arg.rpartition(":")[2]} - {""}:
                        yield from _existing(command.path(name))

    def fetched(self) -> Iterator[str]:
        if self.event.kind == "fetch":
            yield from self.event.urls or [""]
        for command in self.commands():
            if command.name in _FETCHERS:
                yield from (arg.removeprefix("--url=") for arg in command.args if arg[:1] != "-" or "://" in arg)


def _existing(path: str) -> list[str]:
    if os.path.lexists(path):
        return [path]
    if len(path) > 4096 or not any(char in path for char in "*?["):
        return []
    import glob

    return glob.glob(path)
