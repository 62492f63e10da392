"""Denies `git push` unless the tests pass on the tree as it is. It runs them, unless they passed on this very tree."""

from __future__ import annotations

import os

from crosshook.runtime.decision import Decision
from crosshook.runtime.store.repos import checkout_holding, git_folder, is_inside

TYPE_CHECKING = False
if TYPE_CHECKING:
    from crosshook.runtime.effects.programs.git import Git
    from crosshook.runtime.effects.shell.model import SimpleCommand, Walk
    from crosshook.runtime.engine.builtin import HookSetup
    from crosshook.runtime.event import Event

EVENTS = ("pre_tool",)
TOOLS = ("shell",)
TIMEOUT = 280  # as in testrun, which an ordinary command should not have to import
TABLE = "tests"

# What may come before the push in the same command, because it leaves the working tree as it was tested.
_STILL_PROGRAMS = {"cd", "pushd", "popd", "echo", "printf", "cat", "ls", "pwd", "true", "test", "[", "export", "set"}
_STILL_GIT = {"add", "commit", "status", "diff", "log", "show", "fetch", "tag", "remote", "branch", "rev-parse", "push"}
_EVIDENCE = {"rule": "tests-before-push"}


def handle(event: Event, setup: HookSetup) -> Decision | None:
    if event.event != "pre_tool" or event.kind != "shell" or "git" not in (event.command or ""):
        return None
    from crosshook.runtime.effects.call_effects import effects_of
    from crosshook.runtime.effects.shell.walk import walk

    found = effects_of(event, setup.root).walks[0]
    pushes = {
        index: tree for index, command in enumerate(found.commands) if (tree := _pushed_tree(command, setup.root))
    }
    if not pushes and not (found.problem and "push" in (event.command or "")):
        return None
    from crosshook.runtime.builtins import _testrun as testrun

    tests = testrun.command_for(setup)
    if tests is None:
        return Decision.deny(f"tests-before-push: {testrun.NO_COMMAND}", _EVIDENCE)
    own = [command.argv for command in walk(tests, setup.root, shell="bash").commands]
    if _changes_tree(found, [c for c in found.commands[: max(pushes, default=0)] if c.argv not in own], setup.root):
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
    folder = git.directory
    if not os.path.isdir(folder):  # not known until the command runs
        return root
    return checkout_holding(folder, root) or (root if git_folder(folder) == git_folder(root) is not None else None)


def _changes_tree(found: Walk, earlier: list[SimpleCommand], root: str) -> bool:
    for command in earlier:
        still = command.wraps or command.name in _STILL_PROGRAMS
        if not still and not ((git := _git(command)) and git.verb in _STILL_GIT):
            return True
    writers = (file.writers for file in found.files if file.mode != "<" and file.path and is_inside(file.path, root))
    return any(command in earlier for commands in writers for command in commands)
