"""Real git in a `Project`."""

import shutil
import subprocess

from tests.support.windows import WINDOWS

GIT = shutil.which("git") or "git"


def git(project, *words, cwd="", code=0):
    who = ["-c", "user.name=t", "-c", "user.email=t@example.com"]
    env = {
        **(project.env if WINDOWS else {"PATH": "/usr/bin:/bin"}),
        "HOME": str(project.home),
        "GIT_CONFIG_NOSYSTEM": "1",
    }
    done = subprocess.run(
        [GIT, *who, *map(str, words)], cwd=project.root / cwd, env=env, capture_output=True, text=True
    )
    assert code in (None, done.returncode), done.stdout + done.stderr
    return done.stdout


def start(project):
    """Makes it a real repo, and lets crosshook find git."""
    project.let_run("git")
    git(project, "init", "-q", "-b", "main")
    return project


def commit(project, cwd=""):
    git(project, "add", "-A", cwd=cwd)
    git(project, "commit", "-q", "--allow-empty", "-m", "work", cwd=cwd)


def merge_branches(project, first, second, *options):
    """Runs each function on a branch of its own, then merges the first into the second. Gives the conflicts."""
    commit(project)
    for name, work in (("first", first), ("second", second)):
        git(project, "checkout", "-q", "-b", name, "main")
        work()
        commit(project)
    git(project, *options, "merge", "first", code=None)
    return git(project, "diff", "--name-only", "--diff-filter=U").split()
