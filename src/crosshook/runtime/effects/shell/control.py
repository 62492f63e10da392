"""Compound statements: branches, loops, pipelines and subshells."""

from __future__ import annotations

from crosshook.runtime.effects.shell import flows
from crosshook.runtime.effects.shell.conditions import decide
from crosshook.runtime.effects.shell.loops import repeat, take_turn
from crosshook.runtime.effects.shell.model import Stream, Vanishing, is_known, placeholder, placeholders
from crosshook.runtime.effects.shell.parameters import key_of
from crosshook.runtime.effects.shell.scanner import TEXT
from crosshook.runtime.effects.shell.scope import Landing, Scope, State, either
from crosshook.runtime.effects.shell.ways import gathered
from crosshook.runtime.matching.globs import is_glob

TYPE_CHECKING = False
if TYPE_CHECKING:
    from crosshook.runtime.effects.shell.invoking import Invoker
    from crosshook.runtime.effects.shell.scanner import Node

_MANY_COMMANDS = 1000


def follow(node: Node, scope: Scope, walker: Invoker) -> None:
    if node.kind == "group":
        walker.run(node.body, scope)
    elif node.kind in ("subshell", "job"):
        before = scope.state
        walker.run_apart(node.body, scope.subshell(), scope)
        scope.state = either(scope.state, before if node.kind == "job" else None)  # a job may not have got there yet
    elif node.kind == "test":
        decide([walker.string(word, scope) for word in node.words], scope, walker)
    elif node.kind == "arithmetic":
        walker.calculate(walker.string(node.words[0], scope), scope)
    else:
        _COMPOUNDS[node.kind](node, scope, walker)


def _pipeline(node: Node, scope: Scope, walker: Invoker) -> None:
    stdin = None
    for stage in node.body:
        stdout = None if stage is node.body[-1] else Stream()
        inner = scope.subshell(stdin, stdout)
        walker.run_apart([stage], inner, scope)
        flows.forget(scope, stdin)
        stdin = stdout
    if inner.state.own is not scope.state.own and not inner.state.dead:  # zsh runs the last stage in the shell itself
        scope.state = either(scope.state, scope.state.but(own=inner.state.own))


def _test(condition: Node, scope: Scope, walker: Invoker) -> tuple[State, State]:
    tested, scope.tested = scope.tested, True
    walker.run(condition.body if condition.kind == "group" else [condition], scope)
    scope.tested = tested
    return scope.ends()


def _if(node: Node, scope: Scope, walker: Invoker) -> None:
    ends = None
    for condition, branch in zip(node.body[::2], node.body[1::2]):
        scope.state, otherwise = _test(condition, scope, walker)
        walker.run(branch.body, scope)
        ends, scope.state = gathered(ends, scope), otherwise
    if len(node.body) % 2:
        walker.run(node.body[-1].body, scope)
    scope.state, scope.failed = gathered(ends, scope)


def _case(node: Node, scope: Scope, walker: Invoker) -> None:
    for word in (*node.words, *(word for arm in node.body for word in arm.words)):
        walker.string(word, scope)
    unmatched, fallen, ends = scope.state, None, None
    for arm in node.body:
        scope.state = either(unmatched, fallen)
        walker.run(arm.body, scope)
        ends = gathered(ends, scope)
        fallen = either(*ends) if arm.name == ";&" else None
        if arm.name == ";;&":
            unmatched = either(unmatched, either(*ends))
        elif [(TEXT, "*", False, "")] in arm.words:
            unmatched = unmatched.ended()
    scope.state = unmatched
    scope.state, scope.failed = gathered(ends, scope)


def _while(node: Node, scope: Scope, walker: Invoker) -> None:
    condition, body = node.body
    lines = _lines(scope) if node.kind == "while" and _reads_a_line(condition) else None
    left = Landing()

    def turn(line: str | None = None) -> None:
        descriptors = scope.descriptors
        scope.descriptors = descriptors if line is None else {**descriptors, "0": Stream(line)}
        loops, scope.loops = scope.loops, (*scope.loops, (left, left))
        ok, failed = _test(condition, scope, walker)
        scope.descriptors, scope.loops = descriptors, loops
        scope.state, otherwise = (ok, failed) if node.kind == "while" else (failed, ok)
        left.take(otherwise)
        take_turn(scope, left, lambda: walker.run(body.body, scope))

    if lines is None:
        repeat(scope, walker, left, turn)
        scope.state = left.besides(scope.state.ended())
        return
    heads = Landing()
    for line in lines:
        heads.take(scope.state)  # the body may use up the rest
        turn(line)
    descriptors, scope.state = scope.descriptors, heads.besides(scope.state)
    scope.descriptors = {**descriptors, "0": Stream(exact=False)}
    scope.state, scope.descriptors = left.besides(_test(condition, scope, walker)[1]), descriptors


def _reads_a_line(condition: Node) -> bool:
    first = condition.body[0] if condition.kind == "group" and condition.body else None
    words = [str(word[0][1]) for word in first.words] if first and not first.redirects else []
    return "read" in words[:2] and {word for word in words if word.startswith("-")} <= {"-r", "-a", "-ra"}


def _lines(scope: Scope) -> list[str] | None:
    """Those that wait on the standard input, if that is all known."""
    stdin = flows.drawn(scope, scope.descriptors["0"])
    if not (stdin.exact and stdin.text) or any(map(_may_be_many_lines, stdin.text.split("\n"))):
        return None
    return [line + "\n" for line in stdin.text.removesuffix("\n").split("\n")]


def _may_be_many_lines(line: str) -> bool:
    return not is_known(line) or is_glob(line) or line.endswith("\\")


def _for(node: Node, scope: Scope, walker: Invoker) -> None:
    values = [field for word in node.words for field in walker.fields(word, scope)]
    left = Landing()
    for index, value in enumerate(values or [Vanishing(placeholder("$" + node.name))]):
        if index and value.isdigit() and len(walker.walk.commands) > _MANY_COMMANDS:
            walker.walk.skips_numbers = True
            continue

        def turn(value: str = value) -> None:
            scope.set(node.name, [str(value)])
            # A word that is not there makes no turn, so within the loop it is not empty.
            scope.note(*(("filled", key_of(mark)) for mark in placeholders(value) if type(value) is Vanishing))
            take_turn(scope, left, lambda: walker.run(node.body, scope))

        if values and node.kind == "for" and is_known(value) and not is_glob(value):
            turn()
        else:
            head = repeat(scope, walker, left, turn)
            scope.state = either(head, scope.state)
    scope.state = left.besides(scope.state)


_COMPOUNDS = {
    "pipeline": _pipeline,
    "if": _if,
    "case": _case,
    "while": _while,
    "until": _while,
    "for": _for,
    "select": _for,
}
