"""Which git branch a command or a write would find checked out."""

from __future__ import annotations

import os

from crosshook.runtime.effects.programs.git import Git
from crosshook.runtime.effects.shell.model import HAS_SWITCHED, OPEN, is_known
from crosshook.runtime.matching.globs import wildcard
from crosshook.runtime.matching.spelling import on_disk, real
from crosshook.runtime.store.repos import top_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from crosshook.runtime.effects.call_effects import Effects
    from crosshook.runtime.effects.shell.model import SimpleCommand

TRIAL_BRANCH = "CROSSHOOK_TRIAL_BRANCH"  # set by `try --branch`
_HEADS = "ref: refs/heads/"


def possible_branches(effects: Effects, command: SimpleCommand | None, path: str | None) -> list[str]:
    """Empty outside a repo. "HEAD" stands for a detached head, and a last `*` for what only running would tell.

    A switch earlier on the line may fail, so it replaces the branch only where the command depends on it.
    """
    folder = path or (_folder_of(command) if command else effects.cwd)
    top = _top(folder if is_known(folder) else effects.cwd)
    if top is None:
        return []
    if path and not command:
        command = next((each.command for each in effects.accesses if each.target == path), None)
    switches = _switches(effects).get(top, {})
    assumed = effects.assumed_branch if effects.assumed_branch and top == _top(effects.root) else None
    branches = [assumed or _checked_out(top) or "*"]
    if not switches:
        return branches
    if command and any((HAS_SWITCHED, _folder_of(each)) in command.facts for each in switches):
        branches = []
    sure, each = set(), command
    while each := each and each.after:
        sure.add(each)
    for earlier in effects.commands:
        if earlier is command:
            break
        if earlier in switches:
            branches = [switches[earlier], *([] if earlier in sure else branches)]
    return branches


def is_among(branch: str, patterns: list[str], *, surely: bool) -> bool:
    start, is_unknown, _ = branch.partition("*")
    if not is_unknown:
        return any(wildcard(pattern, branch) for pattern in patterns)
    halves = (pattern.partition("*") for pattern in patterns)
    return not surely and any(lead.startswith(start) or (star and start.startswith(lead)) for lead, star, _ in halves)


def _folder_of(command: SimpleCommand) -> str:
    return Git(command).directory if command.name == "git" else command.cwd


def _switches(effects: Effects) -> dict[str | None, dict[SimpleCommand, str]]:
    """By working tree."""
    found: dict[str | None, dict[SimpleCommand, str]] | None = effects.memo.get("switches")
    if found is None:
        found = effects.memo["switches"] = {}
        for command in effects.commands:
            branch = Git(command).switches_to() if command.name == "git" and not command.remote else None
            if branch is not None:
                found.setdefault(_top(_folder_of(command)), {})[command] = _with_star(branch)
    return found


def _with_star(branch: str) -> str:
    return branch if branch and is_known(branch) else branch.partition(OPEN)[0] + "*"


def _top(path: str) -> str | None:
    return top_of(on_disk(real(path)))


def _checked_out(top: str) -> str:
    """Read from git's files, since starting git would take longer than the whole call."""
    folder = os.path.join(top, ".git")
    try:
        if os.path.isfile(folder):  # a linked worktree or a submodule
            folder = os.path.join(top, _first_line(folder).removeprefix("gitdir: "))
        head = _first_line(os.path.join(folder, "HEAD"))
    except OSError:
        return ""
    if head == _HEADS + ".invalid":  # the reftable format keeps it elsewhere
        import subprocess

        try:
            return subprocess.check_output(["git", "-C", top, "branch", "--show-current"], timeout=3, text=True).strip()
        except (OSError, subprocess.SubprocessError):
            return ""
    return head[len(_HEADS) :] if head.startswith(_HEADS) else "HEAD"


def _first_line(path: str) -> str:
    with open(path, "rb") as file:
        return file.readline(4096).decode("utf-8", "replace").strip()
