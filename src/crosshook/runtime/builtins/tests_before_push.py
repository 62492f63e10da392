"""Denies `git push` unless the tests pass on the tree as it is. It runs them, unless they passed on this very tree."""

from __future__ import annotations

import os

from crosshook.runtime.decision import Decision
from crosshook.runtime.matching.spelling import on_disk
from crosshook.runtime.store.repos import checkout_holding, git_folder

TYPE_CHECKING = False
if TYPE_CHECKING:
    from crosshook.runtime.effects.programs.git import Git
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
    pushes = {command: tree for command in effects.commands if (tree := _pushed_tree(command, setup.root))}
    if not pushes and not (effects.problem and "push" in (event.command or "")):
        return None
    from crosshook.runtime.builtins import _testrun as testrun

    tests = testrun.command_for(setup)
    if tests is None:
        return Decision.deny(f"tests-before-push: {testrun.NO_COMMAND}", _EVIDENCE)
    if any(testrun.may_change_files_first(effects, push, [tests], setup.root) for push in pushes):
        return Decision.deny("This command may change files before it pushes. Push in a command of its own.", _EVIDENCE)
    trees = dict.fromkeys(pushes.values() or [setup.root])
    failure = next(filter(None, (testrun.failure(tests, setup, tree) for tree in trees)), None)
    return Decision.deny(f"The tests must pass before a push. {failure}", _EVIDENCE) if failure else None


def _git(command: SimpleCommand) -> Git | None:
    from crosshook.runtime.effects.programs.git import Git

    return Git(command) if command.name == "git" else None


def _pushed_tree(command: SimpleCommand, root: str) -> str | None:
    """The working tree that a push is made from: the project, or a worktree of it. None for anything else."""
    git = None if command.remote else _git(command)
    pushes = git and (git.verb == "push" or (git.verb == "subtree" and git.operands[:1] == ["push"]))
    if not git or not pushes or git.has("--dry-run", "-n", "--help"):
        return None
    folder = on_disk(git.directory)
    if not os.path.isdir(folder):  # not known until the command runs
        return root
    return checkout_holding(folder, root) or (root if git_folder(folder) == git_folder(root) is not None else None)
