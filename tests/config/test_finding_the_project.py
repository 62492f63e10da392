"""The project of a folder is the one that git would name, if any."""

import shutil

import pytest

from crosshook import testing
from tests.support.git import start


@pytest.fixture
def stray(project):
    """Its root has an empty `.git`, as a sandbox leaves one, and holds a folder that is in no repo."""
    shutil.rmtree(project.root / ".git/info")
    (project.root / "work").mkdir()
    return project


def test_init_writes_nothing_beside_an_empty_git_folder_above(stray):
    stray.cli("init", "--agents", "claude_code", cwd="work")
    assert sorted(path.name for path in stray.root.iterdir()) == [".git", "work"]
    assert (stray.root / "work/crosshook.toml").exists()


def test_a_users_rule_starts_at_the_folder_that_the_agent_works_in(stray):
    rule = '[[rule]]\nwrite = "docs/**"\n'
    stray.put(stray.home / ".config/crosshook/crosshook.toml", f'agents = ["claude_code"]\n{rule}')
    stray.cli("sync", "--user")
    write = testing.write(str(stray.root / "work/docs/notes.md"), "x")
    assert stray.fire("claude_code", write, cwd="work", user=True).outcome == "deny"


def test_an_empty_git_folder_in_the_working_folder_keeps_init_out_of_the_repo_above(project):
    (start(project).root / "work/.git").mkdir(parents=True)
    project.cli("init", "--agents", "claude_code", cwd="work")
    assert sorted(path.name for path in project.root.iterdir()) == [".git", "work"]


def test_a_real_repo_above_is_the_project(stray):
    start(stray)
    stray.cli("init", "--agents", "claude_code", cwd="work")
    assert (stray.root / "crosshook.toml").exists() and not any((stray.root / "work").iterdir())
