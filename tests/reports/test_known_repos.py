import shutil

from crosshook import testing
from crosshook.reports.known_repos import known_repos
from tests.support.audit import store
from tests.support.git import commit, git, start
from tests.support.project import Project


def known(project):
    with project.entered(project.home):
        return known_repos()


def test_a_repo_is_known_once_it_has_run_a_hook_and_for_as_long_as_it_is_there(project):
    gone, idle = Project(project.base, "gone"), Project(project.base, "idle")
    for each in (project, gone, idle):
        each.install("claude_code")
    idle.cli("try", "--shell", "ls")
    for each in (project, gone):
        each.fire("claude_code", testing.shell("ls"))
    assert known(project) == [gone.root, project.root]
    shutil.rmtree(gone.root)
    assert known(project) == [project.root]


def test_one_that_only_an_earlier_release_logged_is_found_by_where_its_agent_was(project):
    store(project, {"cwd": str(project.home)}, {"cwd": str(project.root / "since/deleted")})
    assert known(project) == [project.root]


def test_a_worktree_counts_as_its_repo(project):
    start(project).install("claude_code")
    commit(project)
    git(project, "worktree", "add", "-q", "../linked")
    project.fire("claude_code", testing.shell("ls"), cwd="../linked")
    assert known(project) == [project.root]
