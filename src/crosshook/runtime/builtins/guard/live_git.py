"""Whether there is work to lose. With `live_git = false` git is not asked. A failure counts as the unsafe answer."""

from __future__ import annotations

import os

from crosshook.runtime.builtins.guard.judge import Judge
from crosshook.runtime.effects.programs import READERS
from crosshook.runtime.effects.programs.git import Git
from crosshook.runtime.effects.shell.model import SimpleCommand, is_known
from crosshook.runtime.effects.shell.options import names
from crosshook.runtime.matching.spelling import is_within, on_disk

TRIAL_WORK = "CROSSHOOK_TRIAL_WORK"  # set for a [[check]], whose verdict must not depend on the day
_HARMLESS = READERS - names("sed gsed awk gawk sort yq") | names("cd pushd echo printf pwd ls true wc test [ sleep")
_HARMLESS_GIT = names("fetch status log diff show rev-parse rev-list merge-base describe cherry remote ls-files clean")
_MAX_QUESTIONS = 12


def assumes_work(judge: Judge) -> bool:
    return judge.setup.trial and TRIAL_WORK in os.environ


def is_scratch_repo(command: SimpleCommand, judge: Judge) -> bool:
    places = judge.places
    folders = places.spellings(Git(command).directory)
    return not _names_another_repo(command) and all(places.zone(each) == "scratch" for each in folders)


def loses_work(command: SimpleCommand, judge: Judge, untracked: bool = False, paths: tuple[str, ...] = ()) -> bool:
    """Whether a git command that discards changes, in the whole tree or in these paths, would find any."""
    git = Git(command)
    ignored = untracked and git.has("-x", "-X")
    if is_scratch_repo(command, judge) or was_stashed(command, judge, untracked, ignored):
        return False
    switch = _switch_before(command)
    if not judge.settings.git_excuses or not _state_will_hold(command, judge, but=switch):
        return True
    scope = ["--untracked-files=" + ("normal" if untracked else "no"), *["--ignored"] * ignored]
    found = _ask(git.directory, judge, "status", "--porcelain", "--ignore-submodules=none", *scope, "--", *paths)
    if found is None or any(line[0] in "?!" or not untracked for line in found.splitlines()):
        return True
    return git.verb == "reset" and bool(git.operands) and _strands_commits(command, switch, judge)


def _git_before(command: SimpleCommand) -> list[SimpleCommand]:
    """The git commands that `&&` says have just succeeded in the same repository, the last one first."""
    found, earlier = [], command.after
    for _ in range(16):
        if earlier is None:
            break
        if earlier.name == "git" and Git(earlier).directory == Git(command).directory:
            found.append(earlier)
        earlier = earlier.after
    return found


def _switch_before(command: SimpleCommand) -> SimpleCommand | None:
    """A plain change of branch, which leaves a clean tree clean."""
    return next((each for each in _git_before(command) if (git := Git(each)).switches_to() and _is_plain(git)), None)


def _is_plain(git: Git) -> bool:
    return git.flags <= {"-q", "--quiet"}


def _strands_commits(command: SimpleCommand, switch: SimpleCommand | None, judge: Judge) -> bool:
    git = Git(command)
    branch = Git(switch).switches_to() if switch else _ask(git.directory, judge, "branch", "--show-current")
    for earlier in map(Git, _git_before(command)):
        starts = ([branch],) if switch else ([], ["HEAD"], [branch])
        if (
            earlier.verb in ("branch", "tag")
            and earlier.operands
            and _is_plain(earlier)
            and earlier.operands[1:] in starts
        ):
            return False  # the line first gives them another name
    target, others = git.operands[0], [f"--exclude={branch}", "--branches", "--remotes", "--tags"]
    if target[:1] in "-^" or (switch and target.startswith(("HEAD", "@"))):  # not the HEAD that git would tell of
        return target != "HEAD"
    tip = f"refs/heads/{branch}" if switch else "HEAD"
    return _ask(git.directory, judge, "rev-list", "-1", tip, "--not", target, *others) != ""


def unsaved_files(folder: str, paths: list[str], judge: Judge, staged: bool = False) -> list[str] | None:
    """Those below `paths` that git has no copy of, or with `staged` no commit of. None when git cannot say."""
    found = _ask(folder, judge, "status", "--porcelain", "-z", "--no-renames", "--untracked-files=all", "--", *paths)
    return (
        None
        if found is None
        else [line[3:] for line in found.split("\0") if line[1:2] not in ("D" if staged else " D")]
    )


def ignored_files(folder: str, paths: list[str], judge: Judge) -> list[str]:
    found = _ask(folder, judge, "status", "--porcelain", "-z", "--no-renames", "--ignored=matching", "--", *paths)
    return [line[3:] for line in (found or "").split("\0") if line.startswith("!!")]


def is_committed(path: str, judge: Judge) -> bool:
    folder = path.rpartition("/")[0]
    return (
        bool(_ask(folder, judge, "ls-files", "--", on_disk(path)))
        and unsaved_files(folder, [on_disk(path)], judge) == []
    )


def was_saved(path: str, command: SimpleCommand | None, judge: Judge, by_git: bool = True) -> bool:
    """Whether the same line first copies it, or gives it to git."""
    if any(is_within(path, source) for sources in judge.made_from.values() for source in sources):
        return True
    while by_git and (command := command and command.after):
        git = Git(command)
        adds = git.verb == "add" and (not git.operands or any(is_within(path, git.path(each)) for each in git.operands))
        if command.name == "git" and (adds or _stashes(git, untracked=True)):
            return True
    return False


def current_branch(command: SimpleCommand, judge: Judge) -> str | None:
    holds = _state_will_hold(command, judge)
    return _ask(Git(command).directory, judge, "symbolic-ref", "--short", "HEAD") if holds else None


def _ask(folder: str, judge: Judge, *args: str) -> str | None:
    if assumes_work(judge) or not is_known(folder + "".join(args)):
        return None
    answers: dict[tuple[str, ...], str | None] = judge.memo.setdefault("git said", {})
    key, judge.rests_on_state = (folder, *args), True
    if key not in answers and len(answers) < _MAX_QUESTIONS:
        import subprocess

        # A repository's own config can name a monitor program, which asking must not run.
        argv = ["git", "--no-optional-locks", "-c", "core.fsmonitor=false", "-C", on_disk(folder), *args]
        try:
            done = subprocess.run(argv, capture_output=True, timeout=2, stdin=subprocess.DEVNULL, check=True)
            answers[key] = done.stdout.decode("utf-8", "replace").rstrip()
        except (OSError, ValueError, subprocess.SubprocessError):
            answers[key] = None
    return answers.get(key)


def _stashes(git: Git, untracked: bool = False, ignored: bool = False) -> bool:
    """Whether it puts all the changes of that kind away."""
    if git.verb != "stash" or (git.operands not in ([], ["push"]) and git.operands[0] != "save"):
        return False
    takes = git.has("-a", "--all") or (not ignored and (not untracked or git.has("-u", "--include-untracked")))
    return takes and not git.has("-p", "--patch", "-S", "--staged", "--pathspec-from-file")


def stashed_files(command: SimpleCommand, judge: Judge) -> list[str]:
    """What a `git stash` would put away, from the top of its checkout."""
    git = Git(command)
    verb = "".join(git.operands[: 1 if git.after_dashes != 0 else 0])
    if git.verb != "stash" or verb not in ("", "push", "save") or command.remote:
        return []
    scope = "--untracked-files=" + ("all" if git.has("-a", "--all", "-u", "--include-untracked") else "no")
    paths = [] if verb == "save" else git.operands[bool(verb) :]
    found = _ask(git.directory, judge, "status", "--porcelain", "-z", "--no-renames", scope, "--", *paths)
    return [line[3:] for line in (found or "").split("\0") if line]


def was_stashed(command: SimpleCommand, judge: Judge, untracked: bool = False, ignored: bool = False) -> bool:
    stash = next((each for each in _git_before(command) if _stashes(Git(each), untracked, ignored)), None)
    return stash is not None and _state_will_hold(command, judge, since=stash)


def _state_will_hold(
    command: SimpleCommand, judge: Judge, since: SimpleCommand | None = None, but: SimpleCommand | None = None
) -> bool:
    """What git says now is of no use if an earlier part of the same line may change it."""
    commands = judge.commands
    if len(commands) > 64 or command not in commands or command.remote or _names_another_repo(command):
        return False
    start, end = commands.index(since) + 1 if since in commands and since else 0, commands.index(command)
    later = commands[:start] + commands[end:]
    written = (file for file in judge.walk.files if file.mode != "<" and file.path != "/dev/null")
    if any(not file.writers or file.writers[0] not in later for file in written):
        return False
    verbs = _HARMLESS_GIT | names("checkout switch pull reset" if since else "")  # these leave a clean tree clean
    return all(
        each.wraps
        or each is but
        or each.occasion is command.occasion  # another form of the same statement
        or each.name in _HARMLESS
        or (each.name == "git" and (Git(each).verb in verbs or Git(each).has("--hard") or _only_names(Git(each))))
        for each in commands[start:end]
    )


def _only_names(git: Git) -> bool:
    """Whether it lists branches or tags, or adds one."""
    return git.verb in ("branch", "tag") and git.flags <= {"-q", "-a", "-r", "-v", "--list", "--show-current"}


def _names_another_repo(command: SimpleCommand) -> bool:
    moved = any(name.startswith("GIT_") and name != "GIT_PAGER" for name in command.env)
    return moved or any(arg.startswith(("--git-dir", "--work-tree")) for arg in command.argv)
