"""Code that is entered with arguments of its own: a function, a sourced file, or a script in a new shell."""

from __future__ import annotations

from crosshook.runtime.effects.shell.model import SimpleCommand, is_known, shown
from crosshook.runtime.effects.shell.scanner import TOO_DEEP
from crosshook.runtime.effects.shell.scope import (
    ERREXIT,
    FOLDER,
    FUNCTION,
    NOT_SET,
    Landing,
    Scope,
    State,
    distinct,
    either,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from crosshook.runtime.effects.shell.launching import Launch
    from crosshook.runtime.effects.shell.ways import Ways

_MAX_RECURSION = 4
_NOT_INHERITED = (ERREXIT, "@", "0", "IFS")


def call(command: SimpleCommand, scope: Scope, ways: Ways) -> bool:
    """False if, on this way, no such function has been defined."""
    function = scope.pick(FUNCTION + command.argv[0])
    if function is None or isinstance(function, tuple):
        return False
    ways.uncalled.pop(function, None)
    words = tuple(map(shown, command.argv))
    if words in ways.calls:
        return True
    if sum(each[0] == words[0] for each in ways.calls) >= _MAX_RECURSION:
        ways.note_problem(TOO_DEEP if all(map(is_known, command.argv)) else None)
        return True
    ways.calls.append(words)
    loops, scope.loops = scope.loops, ()
    _enter(scope, command.args, lambda: ways.run(function.body, scope))
    scope.loops = loops
    ways.calls.pop()
    return True


def doubt_variables(before: State, scope: Scope) -> None:
    """What a PowerShell script or block has assigned may be the caller's, or only its own."""
    own = scope.state.own
    names = [name for name in own if name.startswith("$") and own[name] is not before.own.get(name)]
    both = {name: distinct((*before.own.get(name, NOT_SET), *own[name])) for name in names}
    scope.state = scope.state.but(own={**own, **both})


def run_script(launch: Launch, command: SimpleCommand, scope: Scope, ways: Ways) -> None:
    """`scope` is a new one, unless the script runs in the same shell."""

    def run() -> None:
        ways.script(launch.script or "", scope, launch.shell)

    if launch.same_shell and command.argv[0].lower().endswith(".ps1"):  # it shares the folder; `exit` ends only it
        before, outer, scope.shell = scope.state, scope.shell, Landing()
        run()
        scope.state, scope.shell = scope.shell.besides(scope.settle()), outer
        doubt_variables(before, scope)
        return
    if launch.same_shell:
        _enter(scope, launch.argv[1:] or None, run) if command.name in ("source", ".") else run()
        return
    _keep_what_is_exported(scope)
    for name, value in command.env.items():
        scope.set(name, [value])
        scope.note(("exported", name))
    if launch.argv:
        scope.set("0", launch.argv[:1])
        scope.set("@", launch.argv[1:])
    if launch.errexit:
        scope.set(ERREXIT, ["on"])
    scope.tested = False
    run()


def _keep_what_is_exported(scope: Scope) -> None:
    """Any other may have been exported before this line, so it keeps its value too."""
    own = {
        name: values if name in scope.given or scope.knows(("exported", name)) else distinct((*values, None))
        for name, values in scope.state.own.items()
        if name not in _NOT_INHERITED
    }
    folders = distinct(value[:1] for value in scope.state.own[FOLDER])
    scope.state = scope.state.but(own={**own, FOLDER: folders})


def _enter(scope: Scope, arguments: list[str] | None, run: Callable[[], None]) -> None:
    outer, landing = scope.call, Landing()
    scope.call = landing
    if arguments is not None:
        make_local("@", scope)
        scope.set("@", arguments)
    run()
    scope.call = outer
    ok, failed = scope.ends()
    scope.state = _left(either(ok, landing.ok), landing)
    scope.failed = _left(either(failed, landing.failed), landing)


def make_local(name: str, scope: Scope) -> None:
    if scope.call and not scope.knows((scope.call, name)):
        scope.call.names[name] = distinct((*scope.call.names.get(name, ()), *scope.state.own.get(name, NOT_SET)))
        scope.note((scope.call, name))


def _left(state: State, landing: Landing) -> State:
    """With the caller's values back. A variable that is local on some ways only may have either."""
    own = {
        name: values if (landing, name) in state.facts else distinct((*state.own.get(name, NOT_SET), *values))
        for name, values in landing.names.items()
    }
    return state.but(own={**state.own, **own}, facts=state.facts - {(landing, name) for name in landing.names})
