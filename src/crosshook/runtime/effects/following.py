"""Follows a command line by every route: its programs, its redirections, and the code that it hands on."""

from __future__ import annotations

from crosshook.runtime.effects import programs
from crosshook.runtime.effects.shell.model import SimpleCommand, Walk, is_known, shown
from crosshook.runtime.effects.shell.walk import walk
from crosshook.runtime.effects.survey import Survey
from crosshook.runtime.matching.spelling import on_disk
from crosshook.runtime.values import Command

_MAX_NESTING = 4  # a one-liner that runs a shell that runs a one-liner...
_REDIRECT_ACTIONS = {">": "overwrite", ">>": "edit"}


class ShellSurvey(Survey):
    def __init__(self, root: str, cwd: str | None = None, home: str | None = None) -> None:
        super().__init__(root, cwd, home)
        self.walks: list[Walk] = []  # the call's own first
        self.commands: list[SimpleCommand] = []  # those of the walks
        self.run: list[SimpleCommand] = []  # those and the tools that they start, in the order in which they run
        self._nesting = 0

    def shell(self, text: str, cwd: str, shell: str | None = None) -> None:
        variables = {"HOME": self.home, "USER": self.home.rpartition("/")[2], "TMPDIR": "/tmp", "SHELL": "/bin/sh"}
        self.text = self.text or text
        outer, self.walk = self.walk, walk(text, self.respelt(cwd), variables, shell)
        self._nesting += 1
        if self.walk.problem or self._nesting > _MAX_NESTING:
            problem = self.walk.problem or "it nests too deeply"
            self.access("unreadable", problem, None, f"{text[:80]} ({problem})")
        if self._nesting <= _MAX_NESTING:
            self._follow_walk()
        self._nesting -= 1
        self.walk = outer

    def _follow_walk(self) -> None:
        self.walks.append(self.walk)
        self.commands += self.walk.commands
        for command in self.walk.commands:
            self._command(command)
        for file in self.walk.files:
            if file.path and file.path != "/dev/null":
                from crosshook.runtime.effects.arguments import survey_redirection

                action, writer = _REDIRECT_ACTIONS.get(file.mode, "read"), file.writers[-1] if file.writers else None
                survey_redirection(action, file.path, f"{file.mode} {file.path}", writer, self)

    def _command(self, command: SimpleCommand) -> None:
        self.run.append(command)
        program = programs.program(command.name) if is_known(command.name) else "@computed"
        if asks_for_help(command) or "".join(command.argv[1:2]) in programs.EVERYDAY.get(program, ()):
            program = ""
        if program in programs.ACCESSORS or (program and programs.may_have_outputs(program, command.args)):
            from crosshook.runtime.effects.arguments import survey_accesses

            survey_accesses(program, command, self)
        if program == "crosshook" and ("undo" in command.args or "changes" in command.args):
            from crosshook.runtime.effects.programs.undoing import survey_undo

            survey_undo(command, self)
        if program in programs.INTERPRETERS:
            from crosshook.runtime.effects.code.functions import survey_interpreter

            survey_interpreter(program, command, self)
        if program in programs.RUNNERS and (inner := _tool_run_by(program, command)):
            self._command(inner)
        self.steps.append((self.walk, program, command))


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


def commands_of(text: str, folder: str | None, shell: str | None = None) -> list[Command]:
    """Wrappers are listed too, each before what it runs. So is what a one-liner plainly starts."""
    survey = ShellSurvey(folder or ".")
    survey.shell(text, folder or ".", shell)
    return [Command(shown(each.name), map(shown, each.args), on_disk(shown(each.cwd))) for each in survey.commands]
