"""Follows a call by every route, and tells of each command and each access as it comes to them."""

from __future__ import annotations

from crosshook.runtime.effects import programs
from crosshook.runtime.effects.shell.model import SimpleCommand, Walk, resolve
from crosshook.runtime.effects.shell.unknown import is_known, placeholders, shown
from crosshook.runtime.effects.shell.walk import walk
from crosshook.runtime.files import absolute
from crosshook.runtime.matching.spelling import home_folder, portable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from crosshook.runtime.effects.access import Access
    from crosshook.runtime.event import Event

_MAX_NESTING = 4  # a one-liner that runs a shell that runs a one-liner...
_REDIRECT_ACTIONS = {">": "overwrite", ">>": "edit"}


class Survey:
    """A subclass takes what it wants in the `on_` methods, while `walk` is that of the text in hand."""

    def __init__(self, root: str, cwd: str | None = None, home: str | None = None) -> None:
        self.root = portable(root)
        self.cwd = portable(cwd or root)
        self.home = portable(home) if home else home_folder()
        self.walk = Walk()
        self.text = ""  # the command, or the text that a tool adds and removes
        self.commands: list[SimpleCommand] = []
        self.memo: dict[object, Any] = {}  # for what would otherwise search the whole walk each time
        self.made_from: dict[str, list[str]] = {}  # a copy or an archive made earlier in the call: its sources
        self._nesting = 0

    def on_command(self, command: SimpleCommand) -> None:
        """Any command."""

    def on_program(self, program: str, command: SimpleCommand) -> None:
        """A command that may do harm, after its accesses. `program` is `@computed` when only running would tell."""

    def on_access(self, access: Access) -> None:
        """One thing done to a file, an address or a database."""

    def is_known_folder(self, name: str) -> bool:
        """Whether a name such as `.claude/` is that of a folder, though none is on the disk."""
        return False

    def with_root(self, path: str) -> str:
        """Fills in the usual ways of naming the project."""
        for mark in placeholders(path)[:1]:
            source = shown(mark).rstrip("}")
            names_it = "rev-parse --show-toplevel" in source or source.endswith(("_PROJECT_DIR", "GITHUB_WORKSPACE"))
            if names_it and path.startswith(mark):
                return resolve(self.root + path[len(mark) :], "/")
        return path

    def tool_call(self, event: Event) -> None:
        if event.kind == "shell":
            self.shell(event.command or "", absolute(event.workdir or ".", event.cwd or self.cwd), event.shell)
            for url in event.urls:
                self.access("fetch", url, None, f"{event.tool} {url}")
        else:
            from crosshook.runtime.effects.tool_calls import survey_tool_call

            survey_tool_call(event, self)

    def shell(self, text: str, cwd: str, shell: str | None = None) -> None:
        variables = {"HOME": self.home, "USER": self.home.rpartition("/")[2], "TMPDIR": "/tmp", "SHELL": "/bin/sh"}
        self.text = self.text or text
        outer, self.walk = self.walk, walk(text, cwd, variables, shell)
        self._nesting += 1
        if self.walk.problem or self._nesting > _MAX_NESTING:
            problem = self.walk.problem or "it nests too deeply"
            self.access("unreadable", problem, None, f"{text[:80]} ({problem})")
        if self._nesting <= _MAX_NESTING:
            self._follow_walk()
        self._nesting -= 1
        self.walk = outer

    def _follow_walk(self) -> None:
        self.commands += self.walk.commands
        for command in self.walk.commands:
            self._command(command)
        for file in self.walk.files:
            if file.path and file.path != "/dev/null":
                from crosshook.runtime.effects.arguments import survey_redirection

                action, writer = _REDIRECT_ACTIONS.get(file.mode, "read"), file.writers[-1] if file.writers else None
                survey_redirection(action, file.path, f"{file.mode} {file.path}", writer, self)

    def _command(self, command: SimpleCommand) -> None:
        self.on_command(command)
        if asks_for_help(command):
            return
        program = programs.program(command.name) if is_known(command.name) else "@computed"
        if "".join(command.argv[1:2]) in programs.EVERYDAY.get(program, ()):
            return
        if program in programs.ACCESSORS:
            from crosshook.runtime.effects.arguments import survey_accesses

            survey_accesses(program, command, self)
        if program in programs.INTERPRETERS:
            from crosshook.runtime.effects.code.interpreters import survey_interpreter

            survey_interpreter(program, command, self)
        if program in programs.RUNNERS and (inner := _tool_run_by(program, command)):
            self._command(inner)
        self.on_program(program, command)

    def access(
        self, action: str, target: object, command: SimpleCommand | None, words: str = "", listed: bool = False
    ) -> None:
        from crosshook.runtime.effects.access import Access

        self.on_access(Access(action, target, command, words, listed))


def mentions_sandbox(event: Event) -> bool:
    """Whether a shell call has an argument about its sandbox, which may be a request to leave it."""
    arguments = event.input if event.kind == "shell" and isinstance(event.input, dict) else {}
    return any("sandbox" in key.lower() or "escalat" in key for key in arguments)


def asks_for_help(command: SimpleCommand) -> bool:
    if "--help" not in command.argv:
        return False
    before = command.argv[1 : command.argv.index("--help")]
    # After a path, BSD's rm takes it for a file, and find for a test's value.
    if programs.program(command.name) in ("rm", "find"):
        return all(arg.startswith("-") and arg not in ("--", "-delete") for arg in before)
    return "--" not in before


def _tool_run_by(program: str, command: SimpleCommand) -> SimpleCommand | None:
    """The tool in `python -m alembic`, `php artisan` or `yarn prisma`. `yarn rm` is no `rm`, hence the short list."""
    for index, arg in enumerate(command.argv[1:6], 1):
        name = arg.rpartition("/")[2]
        if name in programs.TOOLS or (name in programs.MODULES and command.argv[index - 1] == "-m"):
            return SimpleCommand(command.argv[index:], command.cwd, command.stdin, command.stdout, command)
        if program in programs.INTERPRETERS and (arg in ("-c", "-e") or not arg.startswith("-")):
            break
        if arg in ("add", "remove", "install", "why", "info", "view", "update", "upgrade"):
            break
    return None
