"""Runs the statements of a shell text in the mind, and notes each command and redirection."""

from __future__ import annotations

from crosshook.runtime.effects.shell.expand import Expander, Scope
from crosshook.runtime.effects.shell.model import SimpleCommand, Stream, placeholder, program_name, resolve
from crosshook.runtime.effects.shell.parser import assigned_name, parse
from crosshook.runtime.effects.shell.scanner import ARRAY, MAX_DEPTH, TEXT, TOO_DEEP, LimitError
from crosshook.runtime.effects.shell.wrappers import launches

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from crosshook.runtime.effects.shell.launching import Launch
    from crosshook.runtime.effects.shell.scanner import Node, Redirect, Word

    Span = tuple[int, int]

_DECLARERS = ("export", "local", "declare", "typeset", "readonly")
_STATE_CHANGERS = ("cd", "pushd", "popd", "read", "mapfile", "readarray", "unset", "set", "shift", "printf")
_STATEMENT_COST = 24  # in characters of the expansion budget
_DEVICES = {"/dev/stdin": "0", "/dev/stdout": "1", "/dev/stderr": "2"}


class Walker(Expander):
    def __init__(self, text: str, follow_windows: Callable[[str, str, Scope, Walker], None]) -> None:
        super().__init__(len(text))
        self._follow_windows = follow_windows
        self._text = text
        self.succeeded: SimpleCommand | None = None
        self.depth = 0
        self.gave_up = False
        self._functions: dict[str, Node] = {}
        self._uncalled: dict[Node, None] = {}
        self._calling: set[str] = set()

    def start(self, text: str, cwd: str | None, variables: dict[str, str], language: str) -> None:
        descriptors = {"0": Stream(exact=False), "1": self.walk.stdout, "2": self.walk.stdout}
        scope = Scope(resolve(cwd.replace("\\", "/"), "") if cwd else ".", descriptors)
        scope.variables = {name: [value] for name, value in variables.items()}
        try:
            self.script(text, scope, language)
            self.run_uncalled(scope)
        except (LimitError, RecursionError) as error:
            self.walk.problem, self.gave_up = str(error) if isinstance(error, LimitError) else TOO_DEEP, True
        self.walk.last_folder = scope.cwd

    def script(self, text: str, scope: Scope, language: str = "sh") -> None:
        self.spend(len(text))
        scope.windows = language != "sh"
        if (scope.windows or ("$" in text and not text.islower())) and (home := scope.get("HOME")):
            from crosshook.runtime.effects.shell.state import folder_variables

            self.spend(_STATEMENT_COST * 8)
            for name, value in folder_variables(home[0], scope.windows).items():
                scope.variables[name] = scope.get(name) or [value]
        if scope.windows:
            self._follow_windows(language, text, scope, self)
            return
        statements, problem = parse(text, self.depth)
        self.walk.problem = self.walk.problem or problem
        self.run(statements, scope)

    def run(self, statements: list[Node], scope: Scope) -> None:
        self.descend()
        before = self.succeeded
        for node in statements:
            if node.joiner != "&&":
                self.succeeded = before
            command = self._statement(node, scope)
            if command and node.joiner != "||" and not node.negated:
                self.succeeded = command
        self.succeeded = before
        self.depth -= 1

    def run_uncalled(self, scope: Scope) -> None:
        while self._uncalled:
            self.run(self._uncalled.popitem()[0].body, scope.subshell())

    def descend(self) -> None:
        self.depth += 1
        if self.depth > MAX_DEPTH:
            raise LimitError(TOO_DEEP)

    def _statement(self, node: Node, scope: Scope) -> SimpleCommand | None:
        self.spend(_STATEMENT_COST)
        if node.kind == "function":
            self._functions[node.name] = node
            self._uncalled[node] = None
            return None
        outer, waiting = scope.descriptors, len(self.readers)
        argv, env, spans = self._words(node, scope) if node.kind == "simple" else ([], {}, [])
        if node.redirects:
            scope.descriptors = dict(outer)
            for redirect in node.redirects:
                self._redirect(redirect, scope)
        command = self.command(argv, env, scope, spans) if argv else None
        if not argv:
            self._compound(node, scope)
        if node.redirects and not (
            argv[-1:] == ["exec"] and argv[0] in ("exec", "command")
        ):  # a bare `exec` keeps its redirections
            scope.descriptors = outer
        while len(self.readers) > waiting:
            statements, stream = self.readers.pop()
            self.run(statements, scope.subshell(stdin=stream))
        return command

    def _compound(self, node: Node, scope: Scope) -> None:
        if node.kind == "pipeline":
            stdin = None
            for stage in node.body:
                stdout = None if stage is node.body[-1] else Stream()
                self._statement(stage, scope.subshell(stdin, stdout))
                stdin = stdout
        elif node.kind == "for":
            values = [field for word in node.words for field in self.fields(word, scope)]
            for index, value in enumerate(values or [placeholder("$" + node.name)]):
                if index and value.isdigit() and len(self.walk.commands) > 1000:
                    continue  # more turns of a counter show nothing new
                scope.variables[node.name] = [value]
                self.run(node.body, scope)
        elif node.kind != "simple":
            for word in node.words:
                self.string(word, scope)
            self.run(node.body, scope.subshell() if node.kind == "subshell" else scope)

    def _words(self, node: Node, scope: Scope) -> tuple[list[str], dict[str, str], list[Span]]:
        """A simple command's argv and its leading `VAR=x`. With no argv, those are assigned for good."""
        words = node.words
        count = next((index for index, word in enumerate(words) if not assigned_name(word)), len(words))
        argv: list[str] = []
        spans: list[Span] = []
        for word, span in zip(words[count:], node.spans[count:]):
            if argv and argv[0] in _DECLARERS and (name := assigned_name(word)):
                argv.append(f"{name}={self._assign(name, word, scope)}")
            else:
                argv += self.fields(word, scope)
            spans += [span] * (len(argv) - len(spans))
        target = scope.subshell() if argv and count else scope
        env = {name: self._assign(name, word, target) for word in words[:count] if (name := assigned_name(word))}
        return argv, env, spans if node.text is self._text else []

    def _assign(self, name: str, word: Word, scope: Scope) -> str:
        left, _, right = word[0][1].partition("=")
        earlier = scope.get(name) or [] if left != name else []
        if word[-1][0] == ARRAY:
            values = [field for element in word[-1][1] for field in self.fields(element, scope)]
        else:
            values = [self.string([(TEXT, right, False, ""), *word[1:]], scope)]
            if left == name + "+":
                earlier, values = [], ["".join(earlier[:1] + values)]
                self.spend(len(values[0]) // 64)
        self.spend(len(earlier) // 8)
        scope.variables[name] = earlier + values
        return " ".join(values)

    def _redirect(self, redirect: Redirect, scope: Scope) -> None:
        operator, descriptors = redirect.operator, scope.descriptors
        target = self.string(redirect.word, scope)
        descriptor = redirect.descriptor[-2:] or ("0" if operator[0] == "<" else "1")
        if operator.startswith("<<"):
            stream = Stream(target + "\n" if operator == "<<<" else target)
            self.walk.heredocs.append((redirect, stream))
        elif operator[-1] == "&" and (target.rstrip("-").isdigit() or target == "-"):
            stream = descriptors.get(target.rstrip("-")) or Stream(exact=False)
        else:
            stream = self.open(target, "<" if operator[0] == "<" and operator != "<>" else operator, scope)
            if operator[0] == "&" or operator == ">&":
                descriptors["2"] = stream
        descriptors[descriptor] = stream

    def open(self, target: str, operator: str, scope: Scope) -> Stream:
        if target in self.walk.origins and self.walk.origins[target].mode:
            return self.walk.origins[target]
        path = resolve(target, scope.cwd, scope.windows)
        if path in _DEVICES or path.startswith("/dev/fd/"):
            return scope.descriptors.get(_DEVICES.get(path, path[8:])) or Stream(exact=False)
        mode = operator if operator == "<" else ">>" if operator.endswith((">>", "<>")) else ">"
        stream = Stream(path=path, mode=mode, exact=mode != "<")
        stream.remote = scope.remote
        self.walk.files.append(stream)
        if mode != "<":
            self.walk.written[path] = stream
        elif earlier := self.walk.written.get(path):
            stream.chunks, stream.exact = earlier.chunks[:], earlier.exact
        return stream

    def command(
        self,
        argv: list[str],
        env: dict[str, str],
        scope: Scope,
        spans: list[Span],
        meaning: tuple[str, list[Launch]] | None = None,
    ) -> SimpleCommand:
        """`meaning` is a cmdlet's name, and the commands that do what it does."""
        command = SimpleCommand(argv, scope.cwd, scope.descriptors["0"], scope.descriptors["1"], scope.parent)
        command.env = {**scope.parent.env, **env} if scope.parent else env
        command.remote, command.after, command.spans = scope.remote, self.succeeded, spans
        command.windows = scope.windows
        if scope.windows:
            command.name = meaning[0] if meaning else program_name(argv[0], windows=True)
        self.spend(len(command.env) + len(scope.cwd) // 16)
        self.walk.commands.append(command)
        if argv[0] in self._functions and argv[0] not in self._calling:
            self._call(command, scope)
            return command
        if command.name in _STATE_CHANGERS:
            from crosshook.runtime.effects.shell.state import change_state

            change_state(command, scope, self)
        for launch in meaning[1] if meaning else launches(command, self):
            command.wraps = True
            self._launch(launch, command, scope)
        if not command.wraps:
            self._print(command)
        return command

    def _call(self, command: SimpleCommand, scope: Scope) -> None:
        name = command.argv[0]
        function = self._functions[name]
        self._uncalled.pop(function, None)
        self._calling.add(name)
        arguments = scope.variables.get("@")
        scope.variables["@"] = command.args
        self.run(function.body, scope)
        scope.variables.pop("@", None)
        if arguments is not None:
            scope.variables["@"] = arguments
        self._calling.discard(name)

    def _launch(self, launch: Launch, command: SimpleCommand, scope: Scope) -> None:
        inner = scope if launch.same_shell else scope.subshell(launch.stdin)
        outer_parent, inner.parent = inner.parent, command
        inner.remote = inner.remote or launch.remote
        if launch.directory is not None:
            inner.cwd = resolve(launch.directory, inner.cwd, inner.windows)
        if launch.script is None:
            self.descend()
            self.spend(_STATEMENT_COST + sum(map(len, launch.argv)) // 4)
            count = len(launch.argv)
            spans = command.spans[-count:] if command.argv[-count:] == launch.argv else []
            self.command(launch.argv, launch.env, inner, spans)
            self.depth -= 1
        else:
            inner.variables.update({name: [value] for name, value in command.env.items()})
            if launch.argv:
                inner.variables["0"], inner.variables["@"] = launch.argv[:1], launch.argv[1:]
            self.script(launch.script, inner, launch.shell)
        inner.parent = outer_parent

    def _print(self, command: SimpleCommand) -> None:
        streams = [] if command.stdout is self.walk.stdout else [command.stdout]  # nothing reads that back
        if command.name == "tee":
            streams += [self.walk.origins[arg] for arg in command.args if arg in self.walk.origins]
        if not streams:
            return
        from crosshook.runtime.effects.shell.output import printed

        text, exact = printed(command, self)
        for stream in streams:
            stream.writers.append(command)
            stream.exact = stream.exact and exact
            if text is not None:
                self.spend(len(text) // 4)
                stream.chunks.append(text)
