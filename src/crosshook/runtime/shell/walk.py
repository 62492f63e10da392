"""Follows a shell text as the shell would, without running anything.

    found = walk("cd app && sudo rm -r $tmp/x", "/repo")
    [(command.argv, command.cwd) for command in found.commands]     # cd, sudo and rm; see `model`

Every branch is taken, in order, and the last assignment wins. A `for` loop runs once per word, any other loop once.
A function's body runs at each call, or once at the end if nothing calls it.
"""

from __future__ import annotations

import os

from crosshook.runtime.shell.expand import Expander, Scope
from crosshook.runtime.shell.model import Command, Stream, Walk, resolve
from crosshook.runtime.shell.parser import assigned_name, parse
from crosshook.runtime.shell.scanner import ARRAY, MAX_DEPTH, TEXT, TOO_DEEP, LimitError
from crosshook.runtime.shell.unknown import OPEN, placeholder
from crosshook.runtime.shell.wrappers import launches

TYPE_CHECKING = False
if TYPE_CHECKING:
    from crosshook.runtime.shell.parser import Node, Redirect
    from crosshook.runtime.shell.scanner import Word
    from crosshook.runtime.shell.wrappers import Launch

_DECLARERS = ("export", "local", "declare", "typeset", "readonly")
_STATE_CHANGERS = ("cd", "pushd", "popd", "read", "mapfile", "readarray", "unset", "set", "shift", "printf")
_STATEMENT_COST = 24  # in characters of the expansion budget
_DEVICES = {"/dev/stdin": "0", "/dev/stdout": "1", "/dev/stderr": "2"}


def walk(text: str, cwd: str | None = None, variables: dict[str, str] | None = None) -> Walk:
    """Every simple command that `text` would run from `cwd`. Never raises: see `Walk.problem`.

    `variables` are those known at the start; by default only HOME, from this process.
    """
    if variables is None:
        variables = {"HOME": os.path.expanduser("~").replace("\\", "/")}
    walker = _Walker(len(text))
    descriptors = {"0": Stream(exact=False), "1": walker.walk.stdout, "2": Stream()}
    scope = Scope(cwd.replace("\\", "/") if cwd else ".", descriptors)
    scope.variables = {name: [value] for name, value in variables.items()}
    try:
        walker.script(text.lstrip("\ufeff").replace("\0", "").replace(OPEN, "\ufffd"), scope)
        walker.run_uncalled(scope)
    except LimitError as error:
        walker.walk.problem = str(error)
    except RecursionError:
        walker.walk.problem = TOO_DEEP
    return walker.walk


class _Walker(Expander):
    def __init__(self, size: int) -> None:
        super().__init__(size)
        self._depth = 0
        self._functions: dict[str, Node] = {}
        self._uncalled: dict[Node, None] = {}
        self._calling: set[str] = set()

    def script(self, text: str, scope: Scope) -> None:
        self.spend(len(text))
        statements, problem = parse(text, self._depth)
        self.walk.problem = self.walk.problem or problem
        self.run(statements, scope)

    def run(self, statements: list[Node], scope: Scope) -> None:
        self._descend()
        for node in statements:
            self._statement(node, scope)
        self._depth -= 1

    def run_uncalled(self, scope: Scope) -> None:
        while self._uncalled:
            self.run(self._uncalled.popitem()[0].body, scope.subshell())

    def _descend(self) -> None:
        self._depth += 1
        if self._depth > MAX_DEPTH:
            raise LimitError(TOO_DEEP)

    def _statement(self, node: Node, scope: Scope) -> None:
        self.spend(_STATEMENT_COST)
        if node.kind == "function":
            self._functions[node.name] = node
            self._uncalled[node] = None
            return
        outer, waiting = scope.descriptors, len(self.readers)
        argv, env = self._words(node.words, scope) if node.kind == "simple" else ([], {})
        if node.redirects:
            scope.descriptors = dict(outer)
            for redirect in node.redirects:
                self._redirect(redirect, scope)
        if argv:
            self._command(argv, env, scope)
        else:
            self._compound(node, scope)
        if node.redirects and argv != ["exec"]:  # a bare `exec` keeps its redirections
            scope.descriptors = outer
        while len(self.readers) > waiting:
            statements, stream = self.readers.pop()
            self.run(statements, scope.subshell(stdin=stream))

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

    def _words(self, words: list[Word], scope: Scope) -> tuple[list[str], dict[str, str]]:
        """A simple command's argv and its leading `VAR=x`. With no argv, those are assigned for good."""
        count = next((index for index, word in enumerate(words) if not assigned_name(word)), len(words))
        argv: list[str] = []
        for word in words[count:]:
            if argv and argv[0] in _DECLARERS and (name := assigned_name(word)):
                argv.append(f"{name}={self._assign(name, word, scope)}")
            else:
                argv += self.fields(word, scope)
        target = scope.subshell() if argv and count else scope
        return argv, {name: self._assign(name, word, target) for word in words[:count] if (name := assigned_name(word))}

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
        elif operator[-1] == "&" and (target.rstrip("-").isdigit() or target == "-"):
            stream = descriptors.get(target.rstrip("-")) or Stream(exact=False)
        else:
            stream = self._open(target, "<" if operator[0] == "<" and operator != "<>" else operator, scope)
            if operator[0] == "&" or operator == ">&":
                descriptors["2"] = stream
        descriptors[descriptor] = stream

    def _open(self, target: str, operator: str, scope: Scope) -> Stream:
        if target in self.walk.origins and self.walk.origins[target].mode:
            return self.walk.origins[target]
        path = resolve(target, scope.cwd)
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

    def _command(self, argv: list[str], env: dict[str, str], scope: Scope) -> None:
        command = Command(argv, scope.cwd, scope.descriptors["0"], scope.descriptors["1"], scope.parent)
        command.env = {**scope.parent.env, **env} if scope.parent else env
        command.remote = scope.remote
        self.spend(len(command.env) + len(scope.cwd) // 16)
        self.walk.commands.append(command)
        if argv[0] in self._functions and argv[0] not in self._calling:
            self._call(command, scope)
            return
        if command.name in _STATE_CHANGERS:
            from crosshook.runtime.shell.state import change_state

            change_state(command, scope, self)
        for launch in launches(command, self):
            command.wraps = True
            self._launch(launch, command, scope)
        if not command.wraps:
            self._print(command)

    def _call(self, command: Command, scope: Scope) -> None:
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

    def _launch(self, launch: Launch, command: Command, scope: Scope) -> None:
        inner = scope if launch.same_shell else scope.subshell(launch.stdin)
        outer_parent, inner.parent = inner.parent, command
        inner.remote = inner.remote or launch.remote
        if launch.directory is not None:
            inner.cwd = resolve(launch.directory, inner.cwd)
        if launch.script is None:
            self._descend()
            self.spend(_STATEMENT_COST + sum(map(len, launch.argv)) // 4)
            self._command(launch.argv, launch.env, inner)
            self._depth -= 1
        else:
            inner.variables.update({name: [value] for name, value in command.env.items()})
            if launch.argv:
                inner.variables["0"], inner.variables["@"] = launch.argv[:1], launch.argv[1:]
            self.script(launch.script, inner)
        inner.parent = outer_parent

    def _print(self, command: Command) -> None:
        streams = [] if command.stdout is self.walk.stdout else [command.stdout]  # nothing reads that back
        if command.name == "tee":
            streams += [self.walk.origins[arg] for arg in command.args if arg in self.walk.origins]
        if not streams:
            return
        from crosshook.runtime.shell.output import printed

        text, exact = printed(command, self)
        for stream in streams:
            stream.writers.append(command)
            stream.exact = stream.exact and exact
            if text is not None:
                self.spend(len(text) // 4)
                stream.chunks.append(text)
