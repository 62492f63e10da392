"""Git commands that throw away uncommitted work."""

from __future__ import annotations

import os

from crosshook.runtime.builtins.guard.programs.git import Git
from crosshook.runtime.builtins.guard.rule import Family

TYPE_CHECKING = False
if TYPE_CHECKING:
    from crosshook.runtime.builtins.guard.judge import Judge
    from crosshook.runtime.shell.model import Command

FAMILY = Family("git-worktree")

_STASH = "git stash -u first, which keeps the work"


def _loses_work(git: Git, judge: Judge, untracked: bool = False) -> bool:
    if not judge.policy.live_git:
        return True
    from crosshook.runtime.builtins.guard.live_git import has_nothing_to_lose

    return not has_nothing_to_lose(git, judge, untracked)


@FAMILY.rule("git", "discards every uncommitted change", "git stash -u, or git reset --keep")
def reset_hard(command: Command, judge: Judge) -> bool:
    git = Git(command)
    hard = git.verb == "reset" and git.has("--hard", "--har", "--ha")
    return (hard or (git.verb == "read-tree" and git.has("--reset") and git.has("-u"))) and _loses_work(git, judge)


@FAMILY.rule("git", "deletes untracked files for good", "git clean -n to list them, or git stash -u")
def clean(command: Command, judge: Judge) -> bool:
    git = Git(command)
    forced = git.has("-f", "--force") or "clean.requireforce=false" in git.settings
    if git.verb != "clean" or not forced or git.has("-n", "--dry-run", "-i", "--interactive"):
        return False
    return _loses_work(git, judge, untracked=True)


@FAMILY.rule("git", "discards the changes in a whole folder", "git stash push -- PATH, or name the files")
def discard_folder(command: Command, judge: Judge) -> bool:
    git = Git(command)
    return any(_is_folder(path, git, judge) for path in _restored(git)) and _loses_work(git, judge)


@FAMILY.rule("git", "discards the changes in a file", "git stash push -- PATH", "off")
def discard_file(command: Command, judge: Judge) -> bool:
    git = Git(command)
    return any(not _is_folder(path, git, judge) for path in _restored(git)) and _loses_work(git, judge)


@FAMILY.rule("git", "discards uncommitted changes as it switches", _STASH)
def forced_switch(command: Command, judge: Judge) -> bool:
    git = Git(command)
    switches = git.verb in ("checkout", "switch") and not _restored(git)
    whole_index = git.verb == "checkout-index" and git.has("-a", "--all") and not git.has("--prefix")
    return (switches or whole_index) and git.has("-f", "--force", "--discard-changes") and _loses_work(git, judge)


@FAMILY.rule("git", "deletes every stash", "git stash list, then drop the one that is meant")
def stash_clear(command: Command, judge: Judge) -> bool:
    git = Git(command)
    return git.verb == "stash" and git.operands[:1] == ["clear"]


@FAMILY.rule("git", "deletes a stash", "git stash pop, or leave it", "off")
def stash_drop(command: Command, judge: Judge) -> bool:
    git = Git(command)
    return git.verb == "stash" and git.operands[:1] == ["drop"]


def _restored(git: Git) -> list[str]:
    """The paths whose working copy is overwritten."""
    if git.verb not in ("checkout", "restore") or git.has("-p", "--patch", "-b", "-B", "--orphan"):
        return []
    if git.verb == "restore":
        return git.operands if git.has("-W", "--worktree") or not git.has("-S", "--staged") else []
    if git.after_dashes is not None:
        return git.operands[git.after_dashes :]
    first = "".join(git.operands[:1])  # a branch, unless no branch could be called so
    is_path = first.startswith((".", ":/", "/")) or first.endswith("/") or "*" in first or git.has("--ours", "--theirs")
    return git.operands if is_path else git.operands[1:]


def _is_folder(pathspec: str, git: Git, judge: Judge) -> bool:
    from crosshook.runtime.shell.unknown import is_known

    name = pathspec.rpartition("/")[2]
    if not is_known(name):
        return any(each.name == "git" for each in judge.walk.producers(name))  # all that changed, or the root
    if pathspec.startswith((":!", ":^", ":(exclude")):
        return False
    if name in ("", ".", "..") or "*" in name or os.path.isdir(git.path(pathspec)):
        return True
    # With nothing on disk to go by, a folder has no suffix, and is not named like Makefile or LICENSE.
    looks_like_file = "." in name or name.endswith("file") or name.isupper() or name in ("gradlew", "configure")
    return not (looks_like_file or os.path.lexists(git.path(pathspec)))
