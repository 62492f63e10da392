"""What a walk finds. Any string here may hold placeholders.

Those stand for values that only running the command would tell: an unset variable, a program's output. One holds no
character that a shell, a path or an option treats specially, so it survives being joined, split and parsed again, as
in `sh -c "rm $dir/x"`.
"""

from __future__ import annotations

import posixpath

from crosshook.runtime.matching.spelling import WINDOWS, on_the_drive

TYPE_CHECKING = False
if TYPE_CHECKING:
    from crosshook.runtime.effects.shell.scanner import Redirect

OPEN, CLOSE = "\ufdd0", "\ufdd1"  # Unicode noncharacters, set aside for such use


def placeholder(source: str, serial: int = 0) -> str:
    return f"{OPEN}{serial}_{source.encode('utf-8', 'replace').hex()}{CLOSE}"


MADE_BY_MKTEMP = placeholder("$(mktemp)")
HAS_SWITCHED = "switched"  # with a folder, the fact that some switch of branch there has succeeded
SOME = placeholder("<some files>", serial=-1)  # of those in a folder


def is_known(text: str) -> bool:
    return OPEN not in text


def placeholders(text: str) -> list[str]:
    return [OPEN + piece.partition(CLOSE)[0] + CLOSE for piece in text.split(OPEN)[1:]]


def is_wholly_unknown(text: str) -> bool:
    return text.startswith(OPEN) and "".join(placeholders(text)) == text


def is_a_count(text: str) -> bool:
    """Whether it is a plain number, and small enough to work with."""
    return text.isascii() and text.isdigit() and len(text) < 9


class Vanishing(str):
    """A word that is no word at all if it turns out empty, since it is unknown and stands in no quotes."""

    __slots__ = ()


def shown(text: str) -> str:
    """The text for people and policies: each placeholder as it was written, such as `$name` or `$(date)`."""
    while OPEN in text:  # a source parsed a second time may hold placeholders itself
        first, *pieces = text.split(OPEN)
        out = [first]
        for piece in pieces:
            inside, _, rest = piece.partition(CLOSE)
            try:
                out += (bytes.fromhex(inside.partition("_")[2]).decode("utf-8", "replace"), rest)
            except ValueError:
                out += (inside, rest)
        text = "".join(out)
    return text


def windows_path(path: str, cwd: str) -> str:
    """With forward slashes, and a drive as a top folder. Folders shared with `cwd` get their case from it."""
    from crosshook.runtime.matching.windows_paths import SHARES, plainly, share_of

    path = path.rpartition("FileSystem::")[2]  # as PowerShell's PSPath has it
    if path[1:2] == ":" and path[2:3] not in ("", "/", "\\") and cwd.lower().startswith(f"/{path[0].lower()}/"):
        path = path[2:]  # C:x starts in the working folder
    path = plainly(on_the_drive(path, cwd))
    path = SHARES + path[2:] if WINDOWS and share_of(path) else path
    drive, colon, rest = path.partition(":")
    if colon and (len(drive) == 1 or drive.lower() in ("hklm", "hkcu")) and drive.isalpha() and rest[:1] in ("", "/"):
        path = f"/{drive.lower()}{rest}"
    parts = path.split("/")
    for index, (part, known) in enumerate(zip(parts, cwd.split("/") if path[:1] == "/" else ())):
        if part.lower() != known.lower():
            break
        parts[index] = known
    return "/".join(parts)


def program_name(word: str, windows: bool = False) -> str:
    """Without its folder. Windows ignores case, as macOS does for the programs where that matters most."""
    name = word.rpartition("/")[2]
    lowered = name.lower()
    if not (windows or lowered.endswith((".exe", ".cmd")) or lowered in ("git", "rm", "find", "xargs", "sudo", "cat")):
        return name
    stem, _, suffix = lowered.rpartition("\\")[2].rpartition(".")
    is_launcher = suffix in ("exe", "cmd", "bat") or (suffix == "ps1" and stem in ("npx", "npm", "pnpm", "yarn"))
    return name if OPEN in name else stem if is_launcher and stem else lowered.rpartition("\\")[2]


def resolve(path: str, cwd: str, windows: bool = False) -> str:
    """The normalised path. It is absolute unless it, or the directory it is relative to, starts with an unknown."""
    if windows or WINDOWS or path[1:3] in (":/", ":\\"):
        path = windows_path(path, cwd)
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
        self.writers: list[SimpleCommand] = []

    @property
    def text(self) -> str | None:
        return "".join(self.chunks) if self.chunks else None


class SimpleCommand:
    """One simple command, after expansion.

    `name` is the program without its directory. `env` holds the `VAR=x` given to it or to its wrappers. `parent` is
    the command that runs it (`sudo`, `sh -c`, `xargs`), which is listed too, with `wraps` set. `remote` says that it
    runs on another host or in a container. The previous stage of a pipeline is `stdin.writers`.
    `after` is the command that `&&` says has just succeeded. `spans` say where each of `argv` stands in the walk's
    text; they are empty for a command that is not spelt out there, such as one inside `sh -c`.
    `windows` says that PowerShell or cmd runs it. A cmdlet has its full `name`, and wraps its POSIX equivalent.
    One statement gives a command for each thing that it may come to, and these share their `occasion`. One is
    `guessed` if it takes an unknown word to be empty. `facts` are those of the shell when it runs.
    """

    __slots__ = (
        "after", "argv", "cwd", "env", "facts", "guessed", "is_function", "name", "occasion", "parent", "remote",
        "spans", "stdin", "stdout", "windows", "wraps",
    )  # fmt: skip

    def __init__(self, argv: list[str], cwd: str, stdin: Stream, stdout: Stream, parent: SimpleCommand | None) -> None:
        self.argv = argv
        self.name = program_name(argv[0])
        self.cwd = cwd
        self.stdin = stdin
        self.stdout = stdout
        self.parent = parent
        self.env: dict[str, str] = {}
        self.remote = False
        self.wraps = self.is_function = False
        self.facts: frozenset[object] = parent.facts if parent else frozenset()
        self.windows: bool = parent.windows if parent else False
        self.guessed: bool = parent.guessed if parent else False
        self.occasion: object = parent.occasion if parent else object()
        self.after: SimpleCommand | None = None
        self.spans: list[tuple[int, int]] = []

    @property
    def args(self) -> list[str]:
        return self.argv[1:]

    @property
    def as_written(self) -> SimpleCommand:
        """The cmdlet that it stands for, or else itself."""
        return self.parent if self.parent and self.parent.windows and self.parent.name[:1].isupper() else self

    def path(self, arg: str) -> str:
        return resolve(arg, self.cwd, self.windows)

    def __str__(self) -> str:
        return shown(" ".join(self.argv))


class Walk:
    """`commands` in the order they run, `files` opened by redirection, and the `problem` if some text was not read."""

    __slots__ = (
        "commands", "derived", "files", "filled", "git_aliases", "heredocs", "last_folder", "origins", "plain",
        "problem", "skips_numbers", "stdout", "versions", "written",
    )  # fmt: skip

    def __init__(self) -> None:
        self.commands: list[SimpleCommand] = []
        self.files: list[Stream] = []
        self.heredocs: list[tuple[Redirect, Stream]] = []
        self.problem: str | None = None
        self.last_folder = "."  # where the shell is left if all goes well
        self.skips_numbers = False  # whether a long count was followed only at its ends
        self.filled: set[str] = set()  # the placeholders that cannot be empty
        self.plain: set[str] = set()  # those for one word with no slash, such as a number
        self.stdout = Stream()  # stands for the terminal, and stays empty
        self.git_aliases: dict[str, dict[str, str]] = {}  # by folder, once git has been asked
        self.origins: dict[str, Stream] = {}
        self.derived: dict[str, str] = {}  # a placeholder: the text that it was cut or computed from
        self.written: dict[str, Stream] = {}  # by path: the last redirection to it
        self.versions: dict[str, list[Stream]] = {}  # by path: each thing that may be written to it

    def producers(self, text: str) -> list[SimpleCommand]:
        """The commands whose output is in `text`: by `$(...)`, `<(...)`, `read`, `xargs` or `find -exec`."""
        streams = [self.origins.get(mark) for mark in placeholders(text)]
        return [command for stream in streams if stream for command in stream.writers]

    def upstream(self, commands: list[SimpleCommand], limit: int | None = None) -> set[SimpleCommand]:
        """These commands and those that feed them through pipes, however far back, up to about `limit` in all."""
        found: set[SimpleCommand] = set()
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
        """What reading the file `arg` gives, when it is a `<(...)` or the same text writes it: all that it may hold."""
        if arg in self.origins:
            return self.origins[arg] if self.origins[arg].mode == "<" else None
        versions = self.versions.get(resolve(arg, cwd), []) if self.versions else []
        if len(versions) < 2:
            return versions[0] if versions else None
        every = Stream(path=versions[0].path, mode=">", exact=False)
        every.chunks = list(dict.fromkeys(filter(None, (each.text for each in versions))))
        every.writers = [writer for each in versions for writer in each.writers]
        return every
