"""Git commands that throw away uncommitted work."""

from __future__ import annotations

import os

from crosshook.runtime.builtins.guard.families import Family
from crosshook.runtime.builtins.guard.judge import Judge
from crosshook.runtime.effects.programs.git import Git
from crosshook.runtime.effects.shell.model import SimpleCommand, is_known
from crosshook.runtime.effects.survey import Access
from crosshook.runtime.matching.spelling import is_within, on_disk, portable

FAMILY = Family("git-worktree")

_FALSE = ("false", "no", "off", "0")
_NOT_RESTORING = ("-p", "--patch", "-b", "-B", "--orphan")
_STASH = "git stash -u first, which keeps the work"


def _loses_work(command: SimpleCommand, judge: Judge, untracked: bool = False, paths: list[str] | None = None) -> bool:
    from crosshook.runtime.builtins.guard.live_git import loses_work

    return loses_work(command, judge, untracked, tuple(paths or ()))


@FAMILY.rule("git", "discards every uncommitted change", "git stash -u, or git reset --keep")
def reset_hard(command: SimpleCommand, judge: Judge) -> bool:
    git = Git(command)
    hard = git.verb == "reset" and git.has("--hard")
    return (hard or (git.verb == "read-tree" and git.has("--reset") and git.has("-u"))) and _loses_work(command, judge)


@FAMILY.rule("git", "deletes untracked files for good", "git clean -n to list them, or git stash -u")
def clean(command: SimpleCommand, judge: Judge) -> bool:
    git = Git(command)
    forced = git.has("-f", "--force") or any(f"clean.requireforce={no}" in git.settings for no in _FALSE)
    if git.verb != "clean" or not forced or git.has("-n", "--dry-run", "-i", "--interactive"):
        return False
    return _loses_work(command, judge, untracked=True, paths=git.operands)


@FAMILY.rule("git", "discards the changes in a whole folder", "git stash push -- PATH, or name the files")
def discard_folder(command: SimpleCommand, judge: Judge) -> bool:
    git = Git(command)
    return any(_is_folder(path, git, judge) for path in _restored(git)) and _loses_work(
        command, judge, paths=_restored(git)
    )


@FAMILY.rule("git", "discards the changes in a file", "git stash push -- PATH", "off")
def discard_file(command: SimpleCommand, judge: Judge) -> bool:
    git = Git(command)
    return bool(_restored_files(git, judge)) and _loses_work(command, judge, paths=_restored(git))


@FAMILY.rule("git", "discards uncommitted changes as it switches", _STASH)
def forced_switch(command: SimpleCommand, judge: Judge) -> bool:
    git = Git(command)
    switches = git.verb in ("checkout", "switch") and not _restored(git)
    whole_index = git.verb == "checkout-index" and git.has("-a", "--all") and not git.has("--prefix")
    submodules = git.verb == "submodule" and git.operands[:1] == ["deinit"]
    return (
        (switches or whole_index or submodules)
        and git.has("-f", "--force", "--discard-changes")
        and _loses_work(command, judge)
    )


@FAMILY.rule("git", "discards changes that git has no copy of", "git stash push -- PATH, which keeps them", "ask")
def unsaved_file(command: SimpleCommand, judge: Judge) -> bool:
    if not judge.settings.live_git or {"checkout", "restore"}.isdisjoint(command.argv):
        return False
    from crosshook.runtime.builtins.guard import live_git
    from crosshook.runtime.builtins.guard.places import is_made

    git = Git(command)
    paths = [
        path
        for path in map(git.path, _restored_files(git, judge))
        if is_known(path) and not is_made(path[len(judge.root) :])
    ]
    paths = [on_disk(path) for path in paths if not live_git.was_saved(path, command, judge)]
    if not paths or command.remote or git.has("--ours", "--theirs") or live_git.is_scratch_repo(command, judge):
        return False
    if live_git.was_stashed(command, judge):
        return False
    return live_git.assumes_work(judge) or bool(live_git.unsaved_files(git.directory, paths, judge))


@FAMILY.rule("git", "removes a worktree with its uncommitted changes", "leave out --force, so that git checks", "ask")
def remove_worktree(command: SimpleCommand, judge: Judge) -> bool:
    git = Git(command)
    if git.verb != "worktree" or git.operands[:1] != ["remove"] or not git.has("-f", "--force"):
        return False
    from crosshook.runtime.builtins.guard import live_git
    from crosshook.runtime.builtins.guard.places import is_made

    folder = git.path(git.operands[-1])
    if judge.places.is_scratch(folder) or live_git.is_scratch_repo(command, judge):
        return False
    found = live_git.unsaved_files(folder, [], judge, staged=True) if judge.settings.git_excuses else None
    return found is None or not all(map(is_made, found))


@FAMILY.rule("@discard", "removes a worktree with its uncommitted changes", "commit them, or keep the worktree", "ask")
def discard_worktree(access: Access, judge: Judge) -> bool:
    return True


@FAMILY.rule(
    "git",
    "takes away hooks that are not committed yet",
    "commit crosshook's files first, or name the other paths: git stash push -- PATH",
    "ask",
)
def stash_hooks(command: SimpleCommand, judge: Judge) -> bool:
    if "stash" not in command.argv or not judge.settings.live_git:
        return False
    from crosshook.runtime.builtins.guard.live_git import stashed_files
    from crosshook.runtime.store.repos import top_of

    names, top = stashed_files(command, judge), top_of(on_disk(judge.root))
    if not top or top != top_of(on_disk(Git(command).directory)):
        return False
    return any(_holds_our_hooks(os.path.join(top, name), judge) for name in names)


def _holds_our_hooks(path: str, judge: Judge) -> bool:
    name = portable(os.path.relpath(path, on_disk(judge.root)))
    if not any(is_within(name, each.rstrip("/")) for each in judge.setup.protected) or not os.path.isfile(path):
        return name == ".crosshook/hooks.json"
    with open(path, "rb") as file:
        return b"crosshook:project" in file.read()


@FAMILY.rule("git", "deletes every stash", "git stash list, then drop the one that is meant")
def stash_clear(command: SimpleCommand, judge: Judge) -> bool:
    git = Git(command)
    drops_ref = git.verb == "update-ref" and git.has("-d") and "refs/stash" in git.operands
    return drops_ref or (git.verb == "stash" and git.operands[:1] == ["clear"])


@FAMILY.rule("git", "deletes a stash", "git stash pop, or leave it", "off")
def stash_drop(command: SimpleCommand, judge: Judge) -> bool:
    git = Git(command)
    return git.verb == "stash" and git.operands[:1] == ["drop"]


def _restored_files(git: Git, judge: Judge) -> list[str]:
    restores = git.verb == "checkout" and not git.has(*_NOT_RESTORING, "--detach", "-d", "-t", "--track")
    paths = _restored(git) or (git.checked_out_paths() if restores else [])
    return [path for path in paths if not _is_folder(path, git, judge)]


def _restored(git: Git) -> list[str]:
    """The paths whose working copy is overwritten."""
    if git.verb not in ("checkout", "restore") or git.has(*_NOT_RESTORING):
        return []
    paths = ["."] if any(flag.startswith("--pathspec-fr") for flag in git.flags) else git.operands  # any number of them
    if git.verb == "restore":
        return paths if git.has("-W", "--worktree") or not git.has("-S", "--staged") else []
    if paths is not git.operands:
        return paths
    if git.after_dashes is not None:
        return git.operands[git.after_dashes :]
    first = "".join(git.operands[:1])  # a branch, unless no branch could be called so
    is_path = first.startswith((".", ":/", "/")) or first.endswith("/") or "*" in first or git.has("--ours", "--theirs")
    return git.operands if is_path else git.operands[1:]


def _is_folder(pathspec: str, git: Git, judge: Judge) -> bool:
    name = pathspec.replace("\\", "/").rpartition("/")[2]
    if not is_known(name):
        return any(each.name == "git" for each in judge.walk.producers(name))  # all that changed, or the root
    if pathspec.startswith((":!", ":^", ":(exclude")):
        return False
    if name in ("", ".", "..") or "*" in name or os.path.isdir(on_disk(git.path(pathspec))):
        return True
    # With nothing on disk to go by, a folder has no suffix, and is not named like Makefile or LICENSE.
    looks_like_file = "." in name or name.endswith("file") or name.isupper() or name in ("gradlew", "configure")
    return not (looks_like_file or os.path.lexists(on_disk(git.path(pathspec))))
