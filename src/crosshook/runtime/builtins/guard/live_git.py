"""Asks git about the repository. Used only with `live_git = true`; a failure counts as the unsafe answer."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from crosshook.runtime.builtins.guard.judge import Judge
    from crosshook.runtime.builtins.guard.programs.git import Git

_HARMLESS = ("cd", "echo", "pwd", "ls")
_HARMLESS_GIT = ("fetch", "status", "log", "diff", "show")


def has_nothing_to_lose(git: Git, judge: Judge, untracked: bool = False) -> bool:
    scope = ["--untracked-files=normal" if untracked else "--untracked-files=no", "--ignore-submodules=none"]
    ignored = ["--ignored"] if untracked and git.has("-x", "-X") else []
    return _ask(git, judge, "status", "--porcelain", *scope, *ignored) == ""


def current_branch(git: Git, judge: Judge) -> str | None:
    return _ask(git, judge, "symbolic-ref", "--short", "HEAD")


def _ask(git: Git, judge: Judge, *args: str) -> str | None:
    if not _state_will_hold(judge):
        return None
    import subprocess

    # A repository's own config can name a monitor program, which asking must not run.
    argv = ["git", "--no-optional-locks", "-c", "core.fsmonitor=false", "-C", git.directory, *args]
    try:
        done = subprocess.run(argv, capture_output=True, timeout=3, stdin=subprocess.DEVNULL, check=True)
    except (OSError, ValueError, subprocess.SubprocessError):
        return None
    return done.stdout.decode("utf-8", "replace").strip()


def _state_will_hold(judge: Judge) -> bool:
    """What git says now is of no use if another part of the same line may change it first."""
    commands = judge.commands
    if len(commands) > 16 or any(file.mode != "<" and file.path != "/dev/null" for file in judge.walk.files):
        return False
    others = [each for each in commands if each.name not in _HARMLESS and "".join(each.args[:1]) not in _HARMLESS_GIT]
    if any(each.name != "git" and each.name not in _HARMLESS for each in commands) or len(others) != 1:
        return False
    return not others[0].env and not any(arg.startswith(("--git-dir", "--work-tree")) for arg in others[0].argv)
