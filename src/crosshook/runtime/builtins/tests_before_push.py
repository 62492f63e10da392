"""Denies `git push` unless the tests pass on the tree as it is. It runs them, unless they passed on this very tree."""

from __future__ import annotations

from crosshook.runtime.decision import Decision

TYPE_CHECKING = False
if TYPE_CHECKING:
    from crosshook.runtime.effects.shell.model import SimpleCommand
    from crosshook.runtime.engine.builtin import HookSetup
    from crosshook.runtime.event import Event

EVENTS = ("pre_tool",)
TOOLS = ("shell",)
TIMEOUT = 280  # under the lowest limit that an agent puts on a hook
TABLE = "tests"

_EVIDENCE = {"rule": "tests-before-push"}


def handle(event: Event, setup: HookSetup) -> Decision | None:
    if event.event != "pre_tool" or event.kind != "shell" or "git" not in (event.command or ""):
        return None
    from crosshook.runtime.effects.call_effects import effects_of

    effects = effects_of(event, setup.root)
    commands = list(filter(_is_a_push, effects.commands))
    if not commands and not (effects.problem and "push" in (event.command or "")):
        return None
    from crosshook.runtime.builtins import _testrun as testrun

    pushes = {command: tree for command in commands if (tree := testrun.tree_of(command, setup.root))}
    if commands and not pushes:
        return None
    tests = testrun.command_for(setup)
    if tests is None:
        return Decision.deny(f"tests-before-push: {testrun.NO_COMMAND}", _EVIDENCE)
    if changer := next(
        filter(None, (testrun.changer_before(effects, each, [tests], setup.root) for each in pushes)), None
    ):
        return Decision.deny(f"The tests must pass before a push. {changer}", _EVIDENCE)
    trees = dict.fromkeys(pushes.values() or [setup.root])
    failure = next(filter(None, (testrun.failure(tests, setup, tree) for tree in trees)), None)
    return Decision.deny(f"The tests must pass before a push. {failure}", _EVIDENCE) if failure else None


def _is_a_push(command: SimpleCommand) -> bool:
    from crosshook.runtime.effects.programs.git import Git

    if command.name != "git" or command.remote:
        return False
    git = Git(command)
    pushes = git.verb == "push" or (git.verb == "subtree" and git.operands[:1] == ["push"])
    return pushes and not git.has("--dry-run", "-n", "--help")
