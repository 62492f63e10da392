"""Verdicts that rest on git and the disk. The commands are only classified."""

import os
import subprocess
import time

import pytest

from crosshook import testing
from crosshook.runtime.builtins import guard
from crosshook.runtime.engine.builtin import HookSetup
from tests.support.git import commit, start
from tests.support.guard import levels, stopped

LIVE = {"live_git": True}


def git(repo, *args):
    identity = ["-c", "user.name=t", "-c", "user.email=t@example.invalid"]
    subprocess.run(["git", *identity, "-C", repo, *args], check=True, capture_output=True)


@pytest.fixture
def repo(tmp_path):
    """In the home folder, as a project in the temporary folder has only scratch beside it."""
    root = tmp_path / "project"
    for name in ("docs/done/a.md", "docs/drafts/b.md", "src/c.py", ".env.test"):
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text("text")
    (root / ".gitignore").write_text(".env\n")
    git(root, "init", "-q", "-b", "main")
    git(root, "add", ".")
    git(root, "commit", "-qm", "first")
    return root


def stops(repo, command, table=LIVE):
    return stopped(command, table, root=repo, home=repo.parent)


def test_a_checkout_of_a_changed_file_asks_whatever_its_options(repo):
    (repo / "src/c.py").write_text("changed")
    for options in ("-q", "--quiet --no-progress", "-m", "--no-overlay", "-q HEAD"):
        assert stops(repo, f"git checkout {options} src/c.py") == ["git-worktree.unsaved-file"], options
    for options in ("-p", "-b", "-qB", "--orphan", "--detach", "-t"):
        assert not stops(repo, f"git checkout {options} src/c.py"), options


def test_a_narrow_deletion_asks_only_when_it_would_lose_work(repo):
    (repo / "docs/drafts/new.md").write_text("work")
    (repo / "docs/done/run.log").write_text("noise")
    (repo / "src/c.py").write_text("changed")
    losing = ["rm -rf docs/drafts", "rm -r docs/*", "rm src/c.py", "rm src/*.py", "find docs -name 'n*.md' -delete"]
    for command in [*losing, "git rm -f src/c.py", "Remove-Item docs/drafts -Recurse"]:
        assert stops(repo, command) == ["unsaved.files"], command
        assert not stops(repo, command, {"live_git": False})
    assert stops(repo, "git restore src/c.py") == stops(repo, "git checkout src/c.py") == ["git-worktree.unsaved-file"]
    harmless = ["rm -rf docs/done", "rm docs/drafts/b.md", "rm -rf missing", "git restore docs/done/a.md"]
    for command in [
        *harmless,
        "git add -A && rm -r docs",
        "cp -r docs /tmp/d && rm -r docs",
        "git checkout -- docs/done",
    ]:
        assert not stops(repo, command), command
    git(repo, "add", ".")
    assert not any(stops(repo, command) for command in losing)


def test_a_folder_holds_work_in_an_ignored_secret_or_a_repository_of_its_own(repo):
    (repo / "src/.env").write_text("A=1")
    git(repo, "init", "-q", "clone")
    assert stops(repo, "rm -rf src") == stops(repo, "rm -rf clone") == ["unsaved.files"]


def test_a_secret_file_is_replaced_only_after_asking(repo):
    assert not stops(repo, "cp .env.example .env")
    (repo / ".env").write_text("A=1")
    for call in ("cp .env.example .env", "echo A=2 > .env", testing.write(".env", "A=2", cwd=str(repo))):
        assert stops(repo, call) == ["unsaved.secret-file"]
    for command in (
        "echo B=2 >> .env",
        "cp -n .env.example .env",
        "test -f .env || cp .env.example .env",
        "rm .env.test",
    ):
        assert not stops(repo, command), command


def test_a_pem_file_is_a_secret_if_it_holds_a_key(repo):
    (repo / "a.pem").write_text("-----BEGIN CERTIFICATE-----")
    (repo / "b.pem").write_text("-----BEGIN CERTIFICATE-----\n-----BEGIN PRIVATE" + " KEY-----")
    assert (stops(repo, "cat a.pem"), stops(repo, "cat b.pem")) == ([], ["secret-read.file"])


def test_a_reset_of_a_clean_tree_passes_unless_it_strands_commits(repo):
    git(repo, "update-ref", "refs/remotes/origin/main", "HEAD")
    command = "git fetch && git reset --hard origin/main && npm test"
    assert not stops(repo, command)
    git(repo, "commit", "-q", "--allow-empty", "-m", "unpushed")
    assert stops(repo, command) == ["git-worktree.reset-hard"]


def test_a_sibling_worktree_is_part_of_the_project(repo):
    git(repo, "worktree", "add", "-q", "../wt")
    assert not stops(repo, "rm -rf ../wt/dist", {})
    assert stops(repo, "rm -rf ../wt") == stops(repo, "rm -rf ../other/dist") == ["delete.outside-project"]
    assert not stops(repo, "git worktree remove --force ../wt")
    (repo.parent / "wt/src/new.py").write_text("work")
    assert stops(repo, "git worktree remove --force ../wt") == ["git-worktree.remove-worktree"]
    assert stops(repo, "rm -rf ../wt/src") == ["unsaved.files"]


def test_ordinary_commands_never_start_git(repo, monkeypatch):
    monkeypatch.setattr(subprocess, "run", None)
    assert not stops(repo, "git status && git checkout -b x && rm -rf node_modules gone.txt && echo a > src/c.py")


@pytest.mark.parametrize(
    ("prompt", "warned"),
    [
        ("summarise @.env please", True),
        ("see (@config/.env.local).", True),
        ('@"~/.aws/credentials"', True),
        ("@.env#L1-3", True),
        ("@.env.example and me@.env and .env", False),
    ],
)
def test_a_secret_file_mentioned_in_a_prompt_gets_a_warning(prompt, warned):
    assert levels(testing.prompt(prompt)) == ({"secret-read.mention": "warn"} if warned else {})


@pytest.mark.parametrize(
    "command", ["echo x > ~/.cache/crosshook/code/a", f"cp a /tmp/crosshook-{getattr(os, 'getuid', int)()}/code/a"]
)
def test_the_compiled_code_is_protected(command):
    assert stopped(command) == ["self-protection.settings"]


ENV = """# mail
MAIL_FROM_NAME=Shop
MAIL_RELAY=smtp://shop:pw@relay
QUEUE=jobs
SUPPORT_CODE=a81f2c9e77
PORT=3000
CACHE_PASSWORD=
STORE_PASSWORD=plain
BLOB="first
second"
"""


@pytest.mark.parametrize(
    ("search", "passes"),
    [
        *((each, True) for each in ("QUEUE", "-i ^port", "-E '^(QUEUE|MAIL_FROM)'", "CACHE", "ABSENT", "'^QUE.*=j'")),
        *((each, False) for each in ("PORT", "MAIL", "STORE", "second", "=", "-E 'Q?'", "-E 'QUEUE|.'", "-1 QUEUE")),
        ("ABSENT_TOKEN", False),
        ("-E '(QUEUE)?'", False),
    ],
)
def test_a_search_of_an_env_file_is_judged_by_the_lines_it_would_print(repo, search, passes):
    (repo / ".env").write_text(ENV)
    assert stops(repo, f"grep {search} .env") == ([] if passes else ["secret-read.file"])
    assert stops(repo, f"grep {search} .env", {"secret_paths": [".env"]}) == ["secret-read.file"]


def test_a_reset_follows_the_lines_own_switch_and_backup(repo):
    git(repo, "update-ref", "refs/remotes/origin/main", "HEAD")
    git(repo, "switch", "-qc", "topic")
    git(repo, "commit", "-q", "--allow-empty", "-m", "unpushed")
    assert not stops(repo, "git checkout main && git reset --hard origin/main")
    assert not stops(repo, "git branch backup && git reset --hard origin/main")
    losing = ["git checkout main; git reset --hard origin/main", "git branch old main && git reset --hard origin/main"]
    assert all(stops(repo, command) for command in losing)
    git(repo, "switch", "-q", "main")
    assert stops(repo, "git switch topic && git reset --hard origin/main")
    assert stops(repo, "git switch topic && git reset --hard HEAD~1")
    (repo / "src/c.py").write_text("changed")
    assert stops(repo, "git branch backup && git reset --hard origin/main")
    assert not stops(repo, "git stash && git checkout topic -- src/c.py")


def test_an_agent_may_delete_by_name_what_it_alone_has_written(repo, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(repo.parent / "state"))

    def verdict(call, session="s1"):
        event = testing.shell(call, cwd=str(repo)) if isinstance(call, str) else call
        event.session_id = session
        decision = guard.handle(event, HookSetup(LIVE, str(repo)))
        return decision and decision.outcome

    calls = {
        "src/a.py": testing.write("src/a.py", "x", cwd=str(repo)),
        "src/b.py": "cat > src/b.py <<E\nx\nE",
        "src/c.py": testing.write("src/c.py", "x", cwd=str(repo)),  # it was there
        "src/d.py": "mv ~/thesis src/d.py",
    }
    for name, call in calls.items():
        assert verdict(call) is None
        (repo / name).write_text("x")
    assert [verdict(f"rm {name}") for name in calls] == [None, None, "escalate", "escalate"]
    assert verdict("rm src/a.py", session="s2") == verdict("rm src/[a].py") == "escalate"
    later = time.time() + 600
    os.utime(repo / "src/a.py", (later, later))  # the user edits it
    assert verdict(testing.write("src/a.py", "y", cwd=str(repo))) is None
    (repo / "src/a.py").write_text("y")
    assert verdict("rm src/a.py") == "escalate"


@pytest.mark.parametrize(
    ("name", "plain", "secret"),
    [
        (".npmrc", "//r.test/:_authToken=${NPM_TOKEN}", "//r.test/:_authToken=abc123"),
        ("service-account.json", '{"client_email": "a"}', '{"private_key": "-----BEGIN PRIVATE' + ' KEY-----"}'),
        (".envrc", "use flake", "export GH=ghp_" + "a" * 36),
    ],
)
def test_a_file_that_may_hold_a_login_is_judged_by_its_text(repo, name, plain, secret):
    for text, rules in ((plain, []), (secret, ["secret-read.file"])):
        (repo / name).write_text(text)
        assert stops(repo, f"cat {name}") == rules


def test_a_git_alias_is_judged_by_what_it_stands_for(repo):
    aliases = {"pf": "push --force", "again": "PF origin", "wipe": "!rm -rf .git", "lg": "log --format=<%an>|%s"}
    for name, text in {**aliases, "status": "push --force origin main"}.items():
        git(repo, "config", f"alias.{name}", text)
    for command in ("git pf origin main", "git -C src again main", "cd src && sudo git pf origin main"):
        assert stops(repo, command) == ["git-history.force-protected"], command
    assert stops(repo, "cd src && git wipe") == stops(repo, "rm -rf .git") != []
    for command in ("git pf origin topic", "git lg", "git status", "git unknown", "ssh host git pf origin main"):
        assert not stops(repo, command), command


def test_a_stash_asks_only_if_it_would_take_the_hooks_away(project):
    def asking(*lines):
        return [
            line for line in lines if "stash-hooks" in (project.fire("claude_code", testing.shell(line)).reason or "")
        ]

    start(project).put("src/a.py", "")
    commit(project)
    project.cli("init", "--agents", "claude_code")
    taking = [
        "git stash -u",
        "git stash push --all -m work",
        "git stash -u -- .claude",
        "cd src; git stash save -u a b",
    ]
    leaving = ["git stash", "git stash -u -- src", "git stash push -u src", "git stash list", "git stash show -u"]
    assert asking(*taking, *leaving) == taking
    wired = project.read(".claude/settings.json")
    project.put(".claude/settings.json", "{}")
    commit(project)
    project.put(".claude/settings.json", wired)
    assert asking("git stash", "git stash -- src") == ["git stash"]
    commit(project)
    project.put("src/a.py", "work")
    assert asking(*taking, *leaving) == []
