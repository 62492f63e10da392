"""Real git in a `Project`."""

import shutil
import subprocess

GIT = shutil.which("git")


def git(project, *words, cwd="", code=0):
    who = ["-c", "user.name=t", "-c", "user.email=t@example.com"]
    env = {"HOME": str(project.home), "PATH": "/usr/bin:/bin", "GIT_CONFIG_NOSYSTEM": "1"}
    done = subprocess.run(
        [GIT, *who, *map(str, words)], cwd=project.root / cwd, env=env, capture_output=True, text=True
    )
    assert code in (None, done.returncode), done.stdout + done.stderr
    return done.stdout


def start(project):
    """Makes it a real repo, and lets crosshook find git."""
    if not (project.bin / "git").exists():
        (project.bin / "git").symlink_to(GIT)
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
