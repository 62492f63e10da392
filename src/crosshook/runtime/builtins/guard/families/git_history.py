"""Git commands that destroy shared history."""

from __future__ import annotations

from crosshook.runtime.builtins.guard.families import Family
from crosshook.runtime.builtins.guard.judge import Judge
from crosshook.runtime.effects.programs.git import Git
from crosshook.runtime.effects.shell.model import SimpleCommand, is_known
from crosshook.runtime.matching.globs import matches

FAMILY = Family("git-history")

_FORCE = ("-f", "--force", "--force-with-lease")
_NEW_BRANCH = "push to a new branch and open a pull request"


def _push(command: SimpleCommand) -> Git | None:
    git = Git(command)
    return git if git.verb == "push" and not git.has("-n", "--dry-run") else None


def _is_protected(ref: str, judge: Judge) -> bool:
    branch = ref.removeprefix("refs/").removeprefix("heads/")
    return branch == "*" or any(matches(pattern, branch) for pattern in judge.settings.branches)


def _switched_to(judge: Judge) -> dict[SimpleCommand, str]:
    """For each git command, the branch that an earlier one in the same text checked out."""
    key = ("branches", judge.walk)
    if key not in judge.memo:
        judge.memo[key], branch = {}, ""
        for command in (each for each in judge.walk.commands if each.name == "git"):
            switched = Git(command).switches_to()
            branch = branch if switched is None else switched
            judge.memo[key][command] = branch
    branches: dict[SimpleCommand, str] = judge.memo[key]
    return branches


def _forced_branches(command: SimpleCommand, judge: Judge) -> list[str]:
    """The branches that a push overwrites. An empty name stands for one that the text does not tell."""
    git = _push(command)
    if git is None or git.has("--all", "--branches", "--mirror") or (git.has("--tags") and len(git.operands) < 2):
        return []
    refspecs = [spec for spec in git.operands[1:] or ["HEAD"] if git.has(*_FORCE) or spec.startswith("+")]
    branches = [spec.lstrip("+").rpartition(":")[2] for spec in refspecs]
    current = _switched_to(judge).get(command, "")
    if not current and judge.settings.live_git and ("HEAD" in branches or "@" in branches):
        from crosshook.runtime.builtins.guard.live_git import current_branch

        current = current_branch(command, judge) or ""
    return [current if branch in ("HEAD", "@") else branch if is_known(branch) else "" for branch in branches]


@FAMILY.rule("git", "overwrites a protected branch", _NEW_BRANCH)
def force_protected(command: SimpleCommand, judge: Judge) -> bool:
    return any(_is_protected(branch, judge) for branch in _forced_branches(command, judge))


@FAMILY.rule("git", "overwrites a branch that it does not name", "git push --force-with-lease origin BRANCH", "ask")
def force_unnamed(command: SimpleCommand, judge: Judge) -> bool:
    git = Git(command)  # a plain --force switches the lease off
    return "" in _forced_branches(command, judge) and (git.has("-f", "--force") or not git.has("--force-with-lease"))


@FAMILY.rule("git", "overwrites a branch", _NEW_BRANCH, "off")
def force_branch(command: SimpleCommand, judge: Judge) -> bool:
    return any(not _is_protected(branch, judge) for branch in _forced_branches(command, judge))


@FAMILY.rule("git", "overwrites every branch of the remote", "push the one branch that is meant")
def force_all(command: SimpleCommand, judge: Judge) -> bool:
    git = _push(command)
    return git is not None and (git.has("--mirror") or (git.has("--all", "--branches") and git.has(*_FORCE)))


@FAMILY.rule("git", "deletes a protected branch", "ask the user to delete it")
def delete_protected(command: SimpleCommand, judge: Judge) -> bool:
    git = Git(command)
    refs = []
    if _push(command):
        deletes = git.has("-d", "--delete")
        refs = [spec.lstrip("+:") for spec in git.operands[1:] if deletes or spec.lstrip("+").startswith(":")]
    elif _force_deletes(git) or (git.verb == "update-ref" and git.has("-d")):
        refs = git.operands
    return any(_is_protected(ref, judge) for ref in refs)


def _force_deletes(git: Git) -> bool:
    return git.verb == "branch" and (git.has("-D") or (git.has("-d", "--delete") and git.has("-f", "--force")))


@FAMILY.rule("git", "deletes a branch, merged or not", "git branch -d, which checks", "off")
def delete_branch(command: SimpleCommand, judge: Judge) -> bool:
    return _force_deletes(Git(command))


@FAMILY.rule("git bfg git-filter-repo", "rewrites all of the history", "git revert, or let the user run it on a clone")
def rewrite(command: SimpleCommand, judge: Judge) -> bool:
    rewrites = command.name != "git" or Git(command).verb in ("filter-branch", "filter-repo")
    if not rewrites or {"--analyze", "--dry-run", "--version"} & set(command.argv):
        return False
    from crosshook.runtime.builtins.guard.live_git import is_scratch_repo

    return not is_scratch_repo(command, judge)


@FAMILY.rule("git", "erases the record that lost commits are recovered from", "leave it: git expires entries itself")
def expire_reflog(command: SimpleCommand, judge: Judge) -> bool:
    git = Git(command)
    if git.verb == "gc":
        return any(each.startswith("gc.reflogexpire") and each.endswith(("=now", "=0")) for each in git.settings)
    return (
        git.verb == "reflog"
        and git.operands[:1] in (["expire"], ["drop"], ["delete"])
        and not git.has("-n", "--dry-run")
    )


@FAMILY.rule("git", "skips the repository's hooks", "fix what the hook reports", "off")
def no_verify(command: SimpleCommand, judge: Judge) -> bool:
    git = Git(command)
    skips = git.has("--no-verify") or (git.verb == "commit" and git.has("-n"))
    return skips or any(setting.startswith("core.hookspath=") for setting in git.settings)
