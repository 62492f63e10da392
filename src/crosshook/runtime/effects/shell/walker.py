"""Runs the statements of a shell text in the mind, and notes each command and redirection."""

from __future__ import annotations

from crosshook.runtime.effects.shell.invoking import Invoker
from crosshook.runtime.effects.shell.model import SimpleCommand, Stream, Vanishing, resolve, shown
from crosshook.runtime.effects.shell.parser import assigned_name, parse
from crosshook.runtime.effects.shell.scanner import COMMAND, TOO_DEEP, LimitError
from crosshook.runtime.effects.shell.scope import ERREXIT, FOLDER, FUNCTION, NOT_SET, Scope, State, either
from crosshook.runtime.effects.shell.ways import STATEMENT_COST, enter_after, gathered, leave_after

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from crosshook.runtime.effects.shell.scanner import Node, Redirect

    Span = tuple[int, int]

_DECLARERS = ("export", "local", "declare", "typeset", "readonly")
_ENDS_THE_SHELL = ("simple", "pipeline", "subshell", "test", "arithmetic")  # when it fails under `set -e`
_KEEP_UNKNOWN_WORDS = ("echo", "printf", "test", "[", *_DECLARERS)
_EVERY_MIX = 3  # of this many unknown words
_CARRIAGE_RETURN = "\ufdd2"  # in its place, where it is to be read as a plain character


class Walker(Invoker):
    def __init__(self, text: str, follow_windows: Callable[[str, str, Scope, Walker], None]) -> None:
        super().__init__(len(text))
        self._follow_windows = follow_windows
        self._text = text
        self._read_again: set[SimpleCommand | Stream] = set()
        self.gave_up = False

    def start(self, text: str, cwd: str | None, variables: dict[str, str], language: str) -> None:
        descriptors = {"0": Stream(exact=False), "1": self.walk.stdout, "2": self.walk.stdout}
        folder = resolve(cwd.replace("\\", "/"), "") if cwd else "."
        scope = Scope(State({FOLDER: ((folder,),)}, {}, frozenset([folder])), descriptors, variables)
        scope.tested = True  # Claude Code, for one, runs the line where `set -e` has no force
        try:
            self.script(text, scope, language)
            self.walk.last_folder = scope.shell.besides(scope.settle()).own[FOLDER][0][0]
            self.finish(scope)
            while self.uncalled:
                scope.state = scope.shell.besides(scope.settle())
                self._run_uncalled(self.uncalled.popitem()[0], scope)
        except (LimitError, RecursionError) as error:
            self.walk.problem, self.gave_up = str(error) if isinstance(error, LimitError) else TOO_DEEP, True
            self.walk.last_folder = folder
        if self._read_again:
            self._drop_repeats()

    def _drop_repeats(self) -> None:
        """Of the second reading of a text, only what differs by more than its carriage returns is news."""
        found: list[SimpleCommand | Stream] = [*self.walk.commands, *self.walk.files]
        seen = {_gist(each) for each in found if each not in self._read_again}
        repeats = {each for each in self._read_again if _gist(each) in seen}
        self.walk.commands[:] = [each for each in self.walk.commands if each not in repeats]
        self.walk.files[:] = [each for each in self.walk.files if each not in repeats]

    def _run_uncalled(self, function: Node, scope: Scope) -> None:
        inner = scope.subshell()
        inner.call = inner.shell
        self.run_apart(function.body, inner, scope)

    def script(self, text: str, scope: Scope, language: str = "sh") -> None:
        self.spend(len(text))
        scope.windows = language != "sh"
        self.moves_about = self.moves_about or scope.windows or "cd" in text or "pushd" in text
        if (scope.windows or ("$" in text and not text.islower())) and "HOME" in scope.given:
            from crosshook.runtime.effects.shell.known_folders import folder_variables

            self.spend(STATEMENT_COST * 8)
            scope.given = folder_variables(scope.given["HOME"], scope.windows) | scope.given
        if scope.windows:
            self._follow_windows(language, text, scope, self)
            return
        start = scope.state
        statements, problem = parse(text, self.depth)
        self.note_problem(problem)
        self.run(statements, scope)
        if "\r" in text:  # Git Bash passes over it, and bash elsewhere does not
            ends, scope.state = scope.ends(), start
            commands, files = len(self.walk.commands), len(self.walk.files)
            self.run(parse(text.replace("\r", _CARRIAGE_RETURN), self.depth)[0], scope)
            self._read_again.update(self.walk.commands[commands:], self.walk.files[files:])
            scope.state, scope.failed = gathered(ends, scope)

    def run(self, statements: list[Node], scope: Scope) -> None:
        self.descend()
        before, tested = self.succeeded, scope.tested
        for at, node in enumerate(statements):
            self.succeeded = self.succeeded if node.joiner == "&&" else before
            skipped = enter_after(node.joiner, scope)
            scope.tested = tested or node.negated or any(each.joiner for each in statements[at + 1 : at + 2])
            ran = self.statement(node, scope)
            if node.negated:
                scope.failed, scope.state = scope.ends()
            elif ERREXIT in scope.state.own and not scope.tested and node.kind in _ENDS_THE_SHELL:
                _stop_on_failure(scope)
            leave_after(node.joiner, skipped, scope)
            if ran and node.joiner != "||" and not node.negated:
                self.succeeded = ran
        self.succeeded, scope.tested = before, tested
        self.depth -= 1

    def statement(self, node: Node, scope: Scope) -> list[SimpleCommand]:
        ran: list[SimpleCommand] = []
        if node.kind == "function":
            scope.put(FUNCTION + node.name, (node,))
            self.uncalled[node] = None
        else:
            self.each_way(scope, lambda: ran.extend(self._one_way(node, scope)))
        return ran

    def _one_way(self, node: Node, scope: Scope) -> list[SimpleCommand]:
        outer, waiting = scope.descriptors, len(self.readers)
        ran = self._simple(node, scope) if node.kind == "simple" else self._compound(node, scope)
        if not (ran and ran[0].argv in (["exec"], ["command", "exec"])):  # a bare `exec` keeps its redirections
            scope.descriptors = outer
        while len(self.readers) > waiting:
            statements, stream = self.readers.pop()
            scope.settle()
            self.run_apart(statements, scope.subshell(stdin=stream), scope)
        return ran

    def _compound(self, node: Node, scope: Scope) -> list[SimpleCommand]:
        from crosshook.runtime.effects.shell.control import follow

        unopened = self._redirect_all(node, scope)
        follow(node, scope, self)
        if unopened:
            scope.failed = either(scope.failed or scope.state, unopened)
        return []

    def _simple(self, node: Node, scope: Scope) -> list[SimpleCommand]:
        count = next((index for index, word in enumerate(node.words) if not assigned_name(word)), len(node.words))
        if count < len(node.words):
            _ = scope.cwd  # chosen first, so that a substitution is not followed again for each folder
        argv, spans = self._words(node, count, scope)
        unopened = self._redirect_all(node, scope)
        before, env = scope.state.own, {}
        for word in node.words[:count]:
            from crosshook.runtime.effects.shell.assigning import Assignment

            assignment = Assignment(word, scope, self)
            assignment.make(scope)
            env[assignment.name] = assignment.text
        if not argv:
            if not (node.redirects or any(part[0] == COMMAND for word in node.words for part in word)):
                scope.surely_succeeds()
            return []
        ran = self.in_each_form(argv, env, scope, spans if node.text is self._text else [])
        if env:
            restored = {name: before.get(name, NOT_SET) for name in env}
            scope.state, scope.failed = (each.but(own={**each.own, **restored}) for each in scope.ends())
        if unopened and scope.failed:
            scope.failed = either(scope.failed, unopened)
        return ran

    def in_each_form(
        self, argv: list[str], env: dict[str, str], scope: Scope, spans: list[Span]
    ) -> list[SimpleCommand]:
        start, ends, ran = scope.state, None, []
        for gone in _absences(argv):
            scope.state = start
            words = [word for at, word in enumerate(argv) if at not in gone]
            places = [span for at, span in enumerate(spans) if at not in gone]
            if words and (not gone or not scope.windows or 0 not in gone):
                self.spend(sum(map(len, words)) // 4 + STATEMENT_COST if gone else 0)
                ran.append(self.command(words, env, scope, places, guessed=bool(gone), may_be_function=True))
            ends = gathered(ends, scope)
        scope.state, scope.failed = (ends[0], None if ends[0] is ends[1] else ends[1]) if ends else (start, None)
        return ran

    def _words(self, node: Node, first: int, scope: Scope) -> tuple[list[str], list[Span]]:
        argv: list[str] = []
        spans: list[Span] = []
        assignments = []
        for word, span in zip(node.words[first:], node.spans[first:]):
            if argv and argv[0] in _DECLARERS and assigned_name(word):
                from crosshook.runtime.effects.shell.assigning import Assignment

                assignments.append(Assignment(word, scope, self))
                argv.append(f"{assignments[-1].name}={assignments[-1].text}")
            else:
                argv += self.fields(word, scope)
            spans += [span] * (len(argv) - len(spans))
        if argv and argv[0] in _DECLARERS:
            from crosshook.runtime.effects.shell.assigning import declare

            declare(argv, assignments, scope)
        return [each.replace(_CARRIAGE_RETURN, "\r") if _CARRIAGE_RETURN in each else each for each in argv], spans

    def _redirect_all(self, node: Node, scope: Scope) -> State | None:
        """Returns the state in which a file may fail to open, so that the statement does not run."""
        if not node.redirects:
            return None
        scope.descriptors = dict(scope.descriptors)
        streams = [self._redirect(redirect, scope) for redirect in node.redirects]
        return scope.state if any(each.path not in (None, "/dev/null") for each in streams) else None

    def _redirect(self, redirect: Redirect, scope: Scope) -> Stream:
        operator, descriptors = redirect.operator, scope.descriptors
        target = self.string(redirect.word, scope).replace(_CARRIAGE_RETURN, "\r")
        descriptor = redirect.descriptor[-2:] or ("0" if operator[0] == "<" else "1")
        if operator.startswith("<<"):
            stream = Stream(target + "\n" if operator == "<<<" else target)
            self.add(self.walk.heredocs, (redirect, stream))
        elif operator[-1] == "&" and (target.rstrip("-").isdigit() or target == "-"):
            stream = descriptors.get(target.rstrip("-")) or Stream(exact=False)
        else:
            stream = self.open(target, "<" if operator[0] == "<" and operator != "<>" else operator, scope)
            if operator[0] == "&" or operator == ">&":
                descriptors["2"] = stream
        descriptors[descriptor] = stream
        return stream


def _gist(found: SimpleCommand | Stream) -> tuple[str, ...]:
    words = [found.cwd, *found.argv] if isinstance(found, SimpleCommand) else [found.mode, found.path or ""]
    if words[1:2] in (["tee"], ["cp"], ["mv"]):  # to these it may be the difference between a folder and a new file
        return tuple(map(shown, words))
    return tuple(filter(None, (shown(word).replace("\r", "") for word in words)))


def _stop_on_failure(scope: Scope) -> None:
    failed = scope.failed or scope.state
    if failed.own.get(ERREXIT, NOT_SET) != NOT_SET:
        scope.shell.take(failed, succeeds=False)
        scope.failed = failed if None in failed.own[ERREXIT] else failed.ended()


def _absences(argv: list[str]) -> list[set[int]]:
    """Which unknown words may come to nothing. Of many: each alone, and each with all that stand before it."""
    places = [at for at, word in enumerate(argv) if type(word) is Vanishing]
    if argv[0] in _KEEP_UNKNOWN_WORDS or not places:
        return [set()]
    if len(places) <= _EVERY_MIX:
        return [{at for bit, at in enumerate(places) if mix >> bit & 1} for mix in range(1 << len(places))]
    few = places[:8]
    return [set(), *({at} for at in few), *(set(few[:count]) for count in range(2, len(few))), set(places)]
