"""A binding is the repo's, in whichever of its checkouts it was made or taken out."""

import shutil

import pytest

from crosshook import testing
from tests.support.binding import put_on_the_machine, started_in
from tests.support.git import commit, git, start
from tests.support.project import files_in, handler

AGENTS = ("claude_code", "kimi_code")


@pytest.fixture
def repo(project):
    start(project).put("web/a", "")
    project.put("crosshook.toml", '[[rule]]\nshell = "nope"\n')
    project.cli("sync")
    commit(project)
    return put_on_the_machine(project, *AGENTS)


def denies(repo, cwd, line="nope"):
    return [started_in(repo, name, cwd, testing.shell(line)).outcome == "deny" for name in AGENTS]


def left_in_the_home(repo):
    return [name for name in map(str, files_in(repo.home)) if not name.startswith((".local", ".cache"))]


@pytest.mark.parametrize("layout", ["plain", "bare", "bare within", "submodule"])
def test_a_sync_in_one_worktree_covers_the_others(repo, layout):
    source = {"plain": ".", "bare": "../bare.git", "bare within": "../all/.bare", "submodule": "../outer/inner"}[layout]
    if layout == "submodule":
        git(repo, "init", "-q", "../outer")
        git(
            repo,
            "-C",
            "../outer",
            "-c",
            "protocol.file.allow=always",
            "submodule",
            "add",
            "-q",
            str(repo.root),
            "inner",
        )
    elif layout != "plain":
        git(repo, "clone", "-q", "--bare", ".", source)
        repo.put("../all/.git", "gitdir: ./.bare\n")
    for name in ("one", "two"):
        git(repo, "-C", source, "worktree", "add", "-q", str(repo.base / name))
    repo.cli("sync", cwd="../one")
    git(repo, "-C", source, "worktree", "remove", str(repo.base / "one"))
    for cwd in ["../two/web", *[f"{source}/web"] * ("bare" not in layout)]:
        assert denies(repo, cwd) == [True, True], cwd
    repo.cli("sync", "--unbind", cwd="../two")
    assert left_in_the_home(repo) == []


def test_a_repo_within_a_worktree_is_covered(repo):
    repo.cli("sync")
    git(repo, "worktree", "add", "-q", "../tree")
    git(repo, "init", "-q", "../tree/vendor")
    assert denies(repo, "../tree/vendor") == [True, True]


def test_consent_given_in_a_worktree_holds_once_its_branch_is_merged_and_not_before(repo):
    repo.cli("sync")
    git(repo, "worktree", "add", "-q", "../tree")
    repo.put("../tree/gate.py", handler("return Decision.deny('script') if event.command == 'bad' else None"))
    repo.cli("install", "all", "python3 gate.py", cwd="../tree")
    assert [denies(repo, cwd, "bad") for cwd in ("../tree/web", "web")] == [[True, True], [False, False]]
    git(repo, "-C", "../tree", "add", "-A")
    git(repo, "-C", "../tree", "commit", "-qm", "gate")
    git(repo, "merge", "-q", "tree")
    git(repo, "worktree", "remove", "../tree")
    assert denies(repo, "web", "bad") == [True, True]
    repo.put("gate.py", "")
    assert denies(repo, "web", "bad") == [True, True]


def test_eject_in_the_main_checkout_takes_a_worktrees_binding_too_and_not_the_other_way_round(repo):
    repo.cli("sync")
    for name in ("../one", "../two"):
        git(repo, "worktree", "add", "-q", name)
        repo.put(f"{name}/gate.py", handler("pass"))
        repo.cli("install", "all", "python3 gate.py", cwd=name)
    repo.cli("eject", cwd="../one")
    assert denies(repo, "web") == [True, True]
    repo.cli("eject")
    assert left_in_the_home(repo) == []


def test_a_branch_without_crosshook_does_not_cost_the_other_worktrees_their_binding(repo):
    repo.cli("sync")
    git(repo, "worktree", "add", "-q", "../tree")
    git(repo, "rm", "-rq", "crosshook.toml", ".crosshook")
    shutil.rmtree(repo.root / ".crosshook", ignore_errors=True)
    assert "They stay" in repo.cli("sync", "--bind").out
    assert denies(repo, "../tree/web") == [True, True]


def test_status_in_a_worktree_without_crosshook_says_whose_policy_holds(repo):
    repo.cli("sync")
    git(repo, "worktree", "add", "-q", "../tree")
    git(repo, "-C", "../tree", "rm", "-rq", "crosshook.toml", ".crosshook")
    assert f"get the policy of {repo.root}" in repo.cli("status", cwd="../tree").out


def test_ones_own_local_rules_hold_in_a_worktree(repo):
    repo.put("crosshook.local.toml", '[[rule]]\nshell = "ls"\n')
    repo.cli("sync")
    git(repo, "worktree", "add", "-q", "../tree")
    assert denies(repo, "../tree", "ls") == denies(repo, "../tree/web", "ls") == [True, True]


@pytest.mark.parametrize("first", [["--user"], []])
@pytest.mark.parametrize("first_out", [["--user"], []])
def test_the_last_to_leave_takes_away_the_files_that_the_first_made(repo, first, first_out):
    for flags in (first, ["--user"] * (not first)):
        repo.cli(*(["init", "--user", "--agents", *AGENTS] if flags else ["sync"]))
    for flags in (first_out, ["--user"] * (not first_out)):
        repo.cli("eject", *flags)
    assert left_in_the_home(repo) == [] and not (repo.home / ".claude").exists()


def test_the_binding_of_a_deleted_repo_goes_with_the_users_own_eject(repo):
    git(repo, "clone", "-q", ".", "../gone")
    repo.cli("sync", cwd="../gone")
    shutil.rmtree(repo.base / "gone")
    repo.cli("eject", "--user")
    assert left_in_the_home(repo) == []


def test_status_names_a_lost_launcher_and_a_home_file_that_cannot_be_read(repo):
    repo.put(repo.home / ".claude/settings.json", '{"model": "x",}')
    repo.cli("sync")
    assert "settings.json" in " ".join(repo.cli("status", cwd="web", code=1).out.split()).partition("skips these")[2]
    shutil.rmtree(repo.home / ".config/crosshook")
    assert "deny every call" in " ".join(repo.cli("status", code=1).out.split())
    repo.cli("sync")
    assert [denies(repo, "web", line)[1] for line in ("ls", "nope")] == [False, True]


def test_a_switch_in_a_subfolder_is_reported(repo):
    repo.cli("sync")
    repo.put("web/.claude/settings.json", '{"disableAllHooks": true}')
    assert "disableAllHooks" in repo.cli("status", cwd="web", code=1).out
    commit(repo)
    assert "web/.claude/settings.json" in repo.cli("status", code=1).out
