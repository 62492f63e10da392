"""Notes one command, and follows what it leads to: a function, another command, or text on its way to a reader."""

from __future__ import annotations

from crosshook.runtime.effects.shell.model import HAS_SWITCHED, SimpleCommand, Stream, program_name, resolve
from crosshook.runtime.effects.shell.options import names
from crosshook.runtime.effects.shell.scope import FOLDER, FUNCTION, TOO_MANY, Scope
from crosshook.runtime.effects.shell.ways import STATEMENT_COST, TOO_MANY_WAYS, Ways
from crosshook.runtime.effects.shell.wrappers import launches

TYPE_CHECKING = False
if TYPE_CHECKING:
    from crosshook.runtime.effects.shell.launching import Launch
    from crosshook.runtime.effects.shell.scanner import Node

    Span = tuple[int, int]

_OF_THE_SHELL = names(
    "read mapfile readarray unset set shift printf export getopts let exit return break continue true false : test ["
)
_OF_FOLDERS = names("cd pushd popd")
_ONLY_SHOW = names("echo printf test [ : export local declare")
_DEVICES = {"/dev/stdin": "0", "/dev/stdout": "1", "/dev/stderr": "2"}


class Invoker(Ways):
    def __init__(self, size: int) -> None:
        super().__init__(size)
        self.succeeded: list[SimpleCommand] = []  # each form of the command that `&&` says has just succeeded
        self.moves_about = False  # whether it matters which folders the line makes and removes

    def finish(self, scope: Scope) -> None:
        """Runs a shell's traps, from wherever it may have stopped."""
        traps, scope.shell.traps = scope.shell.traps, {}
        for script, scope.parent in traps.items():
            scope.state = scope.shell.besides(scope.settle())
            self.script(script, scope)

    def run_apart(self, statements: list[Node], inner: Scope, scope: Scope) -> None:
        self.run(statements, inner)
        self.finish(inner)
        scope.rejoin(inner)

    def open(self, target: str, operator: str, scope: Scope) -> Stream:
        if target in self.walk.origins and self.walk.origins[target].mode:
            return self.walk.origins[target]
        path = resolve(target, "/" if target.startswith("/") and not scope.windows else scope.cwd, scope.windows)
        if path in _DEVICES or path.startswith("/dev/fd/"):
            return scope.descriptors.get(_DEVICES.get(path, path[8:])) or Stream(exact=False)
        mode = operator if operator == "<" else ">>" if operator.endswith((">>", "<>")) else ">"
        stream = Stream(path=path, mode=mode, exact=mode != "<")
        stream.remote = scope.remote
        self.add(self.walk.files, stream)
        self.note_problem(TOO_MANY_WAYS if TOO_MANY in path else None)
        if mode != "<":
            self.walk.written[path] = stream
        if path != "/dev/null" and (mode != "<" or path in self.walk.versions):
            self._attach(stream, path, scope)
        return stream

    def _attach(self, stream: Stream, path: str, scope: Scope) -> None:
        from crosshook.runtime.effects.shell import flows

        if stream.mode != "<":
            self.add(self.walk.versions.setdefault(path, []), stream)
        elif earlier := flows.content(scope, self.walk, path, "/"):
            stream.chunks, stream.exact = earlier.chunks[:], earlier.exact
        if stream.mode == ">":
            flows.empty(scope, path)

    def command(
        self,
        argv: list[str],
        env: dict[str, str],
        scope: Scope,
        spans: list[Span],
        meaning: tuple[str, list[Launch]] | None = None,
        *,
        guessed: bool = False,
        may_be_function: bool = False,
    ) -> SimpleCommand:
        """`meaning` is a cmdlet's name, and the commands that do what it does."""
        command = SimpleCommand(argv, scope.cwd, scope.descriptors["0"], scope.descriptors["1"], scope.parent)
        command.env = {**scope.parent.env, **env} if scope.parent else env
        command.remote, command.spans, command.windows = scope.remote, spans, scope.windows
        command.after, command.occasion = self._sure_predecessor(command), self.occasion
        command.guessed, command.facts = command.guessed or guessed, scope.state.facts
        if scope.windows:
            command.name = meaning[0] if meaning else program_name(argv[0], windows=True)
        self.spend(len(command.env) + len(command.cwd) // 16)
        self.add(self.walk.commands, command)
        if command.name not in _ONLY_SHOW and any(TOO_MANY in word for word in (*argv, command.cwd)):
            self.note_problem(TOO_MANY_WAYS)
        if may_be_function and FUNCTION + argv[0] in scope.state.own:
            from crosshook.runtime.effects.shell.functions import call

            if call(command, scope, self):
                command.is_function = True
                return command
        for launch in meaning[1] if meaning else launches(command, scope, self):
            command.wraps = True
            self._launch(launch, command, scope)
        if not command.wraps:
            self._print(command, scope)
            self._change_state(command, scope)
        return command

    def _sure_predecessor(self, command: SimpleCommand) -> SimpleCommand | None:
        """Of one that may have been either of two commands, neither is sure to have run."""
        forms = self.succeeded
        if len(forms) < 2:
            return forms[0] if forms else None
        if any(form.argv != forms[0].argv and not form.guessed for form in forms):
            return forms[0].after
        return next((form for form in forms if form.cwd == command.cwd), forms[0])

    def _change_state(self, command: SimpleCommand, scope: Scope) -> None:
        if command.name == "git" and ("switch" in command.argv or "checkout" in command.argv):
            from crosshook.runtime.effects.programs.git import Git

            if (git := Git(command)).switches_to() is not None:
                scope.failed = scope.state
                scope.note((HAS_SWITCHED, git.directory))
        if command.name in _OF_THE_SHELL:
            from crosshook.runtime.effects.shell.state import change_state

            change_state(command, scope, self)
        elif command.name in _OF_FOLDERS or self.moves_about:
            from crosshook.runtime.effects.shell.folders import follow

            follow(command, scope, self)

    def _launch(self, launch: Launch, command: SimpleCommand, scope: Scope) -> None:
        if launch.at_exit:
            scope.shell.traps[launch.script or ""] = command
            scope.shell.take(scope.state)
            return
        scope.settle()
        inner = scope if launch.same_shell else scope.subshell(launch.stdin)
        outer_parent, inner.parent = inner.parent, command
        inner.remote = inner.remote or launch.remote
        if launch.directory is not None:
            inner.set(FOLDER, [resolve(launch.directory, inner.cwd, inner.windows)])
        if launch.script is None:
            self.descend()
            self.spend(STATEMENT_COST + sum(map(len, launch.argv)) // 4)
            count = len(launch.argv)
            spans = command.spans[-count:] if command.argv[-count:] == launch.argv else []
            self.command(launch.argv, launch.env, inner, spans, guessed=launch.guessed)
            self.depth -= 1
        else:
            from crosshook.runtime.effects.shell.functions import run_script

            run_script(launch, command, inner, self)
        inner.parent = outer_parent
        if inner is not scope:
            self.finish(inner)
            scope.rejoin(inner)

    def _print(self, command: SimpleCommand, scope: Scope) -> None:
        streams = [] if command.stdout is self.walk.stdout else [command.stdout]  # nothing reads that back
        if not streams and command.name not in ("tee", "sponge", "cp", "mv"):
            return
        from crosshook.runtime.effects.shell import flows
        from crosshook.runtime.effects.shell.output import copies, printed

        text, exact = printed(command, scope, self)
        outputs = [(stream, text, exact) for stream in streams]
        for stream, source in copies(command, scope, self.walk):
            if stream.path:
                self._attach(stream, stream.path, scope)
            outputs.append((stream, source.text, source.exact))
        for stream, text, exact in outputs:
            self.add(stream.writers, command)
            stream.exact = stream.exact and exact
            if text is not None:
                self.add(stream.chunks, text)
            poured = 0 if stream.path == "/dev/null" else flows.pour(scope, stream, text, exact)
            self.spend(len(text or "") // 4 + poured // 1024)
