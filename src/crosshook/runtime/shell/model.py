"""What a walk finds. Any string here may hold the placeholders of `unknown`."""

from __future__ import annotations

import posixpath

from crosshook.runtime.shell.unknown import OPEN, placeholders, shown


def resolve(path: str, cwd: str) -> str:
    """The normalised path. It is absolute unless it, or the directory it is relative to, starts with an unknown."""
    joined = posixpath.normpath(path if path.startswith(OPEN) else posixpath.join(cwd, path))
    return joined[1:] if joined.startswith("//") else joined


class Stream:
    """A pipe, a heredoc or a redirected file.

    `path` is the file, if it is one, and `mode` how it was opened: `<`, `>` or `>>`. `writers` are the commands that
    print into it. `text` is the part of their output that we can tell, and `exact` says that this is all of it.
    """

    __slots__ = ("chunks", "exact", "mode", "path", "remote", "writers")

    def __init__(self, text: str | None = None, path: str | None = None, mode: str = "", exact: bool = True) -> None:
        self.chunks = [] if text is None else [text]
        self.path = path
        self.mode = mode
        self.exact = exact
        self.remote = False
        self.writers: list[Command] = []

    @property
    def text(self) -> str | None:
        if len(self.chunks) > 1:
            self.chunks = ["".join(self.chunks)]
        return self.chunks[0] if self.chunks else None


class Command:
    """One simple command, after expansion.

    `name` is the program without its directory. `env` holds the `VAR=x` given to it or to its wrappers. `parent` is
    the command that runs it (`sudo`, `sh -c`, `xargs`), which is listed too, with `wraps` set. `remote` says that it
    runs on another host or in a container. The previous stage of a pipeline is `stdin.writers`.
    """

    __slots__ = ("argv", "cwd", "env", "name", "parent", "remote", "stdin", "stdout", "wraps")

    def __init__(self, argv: list[str], cwd: str, stdin: Stream, stdout: Stream, parent: Command | None) -> None:
        self.argv = argv
        self.name = argv[0].rpartition("/")[2].removesuffix(".exe")
        self.cwd = cwd
        self.stdin = stdin
        self.stdout = stdout
        self.parent = parent
        self.env: dict[str, str] = {}
        self.remote = False
        self.wraps = False

    @property
    def args(self) -> list[str]:
        return self.argv[1:]

    def path(self, arg: str) -> str:
        return resolve(arg, self.cwd)

    def __str__(self) -> str:
        return shown(" ".join(self.argv))


class Walk:
    """`commands` in the order they run, `files` opened by redirection, and the `problem` if some text was not read."""

    __slots__ = ("commands", "files", "origins", "problem", "stdout", "written")

    def __init__(self) -> None:
        self.commands: list[Command] = []
        self.files: list[Stream] = []
        self.problem: str | None = None
        self.stdout = Stream()  # stands for the terminal, and stays empty
        self.origins: dict[str, Stream] = {}
        self.written: dict[str, Stream] = {}

    def producers(self, text: str) -> list[Command]:
        """The commands whose output is in `text`: by `$(...)`, `<(...)`, `read`, `xargs` or `find -exec`."""
        streams = [self.origins.get(mark) for mark in placeholders(text)]
        return [command for stream in streams if stream for command in stream.writers]

    def upstream(self, commands: list[Command], limit: int | None = None) -> set[Command]:
        """These commands and those that feed them through pipes, however far back, up to about `limit` in all."""
        found: set[Command] = set()
        seen: set[Stream] = set()
        waiting = list(commands)
        while waiting and (limit is None or len(found) < limit):
            command = waiting.pop()
            found.add(command)
            if command.stdin not in seen:
                seen.add(command.stdin)
                waiting += command.stdin.writers[:limit]
        return found

    def source(self, arg: str, cwd: str) -> Stream | None:
        """What reading the file `arg` gives, when it is a `<(...)` or was written earlier in the same text."""
        if arg in self.origins:
            return self.origins[arg] if self.origins[arg].mode == "<" else None
        return self.written.get(resolve(arg, cwd)) if self.written else None
