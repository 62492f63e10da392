"""With no flag, the policy holds in each folder and agent of this machine."""

import json
import os
import shutil

import pytest

from crosshook import testing
from crosshook.adapters.registry import agent
from crosshook.config import Scope
from tests.support.binding import HOME_ONLY, ROOT_ONLY, START, cloned, put_on_the_machine, started_in, trust_in_claude
from tests.support.git import commit, git, start
from tests.support.project import Project, files_in, handler
from tests.support.releases import unpack

LS, SECRET, NPM = (testing.shell(line) for line in ("ls", "cat .env", "npm i"))
RULE = '[[rule]]\nshell = "npm *"\n'


@pytest.fixture
def repo(project):
    start(project).put("web/index.html", "")
    return put_on_the_machine(project, "claude_code")


def add(repo, text):
    repo.put("crosshook.toml", repo.read("crosshook.toml") + text)


def own_files(home):
    """Without the log, and the stops that `why` explains."""
    return {name: file for name, file in files_in(home).items() if not name.startswith(".local")}


@pytest.mark.parametrize("name", ROOT_ONLY + HOME_ONLY)
def test_after_a_plain_init_a_call_is_judged_once_in_every_folder_and_eject_leaves_no_trace(project, name):
    put_on_the_machine(start(project), name).put("web/index.html", "")
    assert f"in every folder: {name}." in project.cli("init").out
    commit(project)
    git(project, "worktree", "add", "-q", "../tree")
    folders = ("", "web", "../tree", "../tree/web")
    assert [started_in(project, name, cwd, SECRET).outcome for cwd in folders] == ["deny"] * 4
    assert len(project.cli("log", "--json").out.splitlines()) == 4
    assert [started_in(project, name, "web", LS).outcome, started_in(project, name, "../home", SECRET).outcome] == [
        "allow"
    ] * 2
    project.cli("eject")
    assert own_files(project.home) == {}


def test_at_the_root_a_call_is_judged_once_whether_or_not_the_agent_trusts_the_folder(repo):
    put_on_the_machine(repo, "pi").cli("init")
    for count, answers in enumerate(("{}", '{"/": true}'), 1):
        repo.put(repo.home / ".pi/agent/trust.json", answers)
        assert started_in(repo, "pi", "", SECRET).outcome == "deny"
        assert len(repo.cli("log", "--json").out.splitlines()) == count
        repo.cli("status")
    (repo.home / ".config/crosshook/bound/crosshook.py").unlink()
    assert [started_in(repo, "pi", cwd, LS).outcome for cwd in ("", "web")] == ["allow", "deny"]


def test_a_worktree_that_lacks_the_policy_still_meets_it(repo):
    commit(repo)
    repo.cli("init")
    for tree in ("../tree", ".claude/worktrees/w"):
        git(repo, "worktree", "add", "-q", tree)
        assert started_in(repo, "claude_code", tree, SECRET).outcome == "deny"


@pytest.mark.parametrize("name", ["claude_code", "kimi_code"])
def test_a_new_deny_holds_after_ones_own_sync_and_after_a_pull_with_none(repo, name):
    put_on_the_machine(repo, name).cli("init")
    commit(repo)
    teammate = put_on_the_machine(cloned(repo), name)
    teammate.cli("sync")
    add(repo, RULE)
    repo.cli("sync")
    assert started_in(repo, name, "web", NPM).outcome == "deny"
    assert started_in(teammate, name, "web", NPM).outcome == "allow"
    commit(repo)
    git(teammate, "pull", "-q")
    assert started_in(teammate, name, "web", NPM).outcome == "deny"
    teammate.cli("status")
    teammate.cli("doctor")


def test_a_pull_that_needs_a_further_entry_is_told_of(repo):
    repo.put("crosshook.toml", f'agents = ["claude_code"]\n{RULE}')
    repo.cli("sync")
    add(repo, '[[rule]]\nafter_write = "*"\nrun = "false {files}"\n')
    trust_in_claude(repo)
    repo.env["CI"] = "1"
    repo.cli("sync")
    del repo.env["CI"]
    assert "Run: crosshook sync" in started_in(repo, "claude_code", "web", LS).said
    assert "no bound entry for PostToolUse" in repo.cli("status", cwd="web", code=1).out
    repo.cli("sync")
    assert (
        started_in(
            repo, "claude_code", "web", testing.write(str(repo.root / "web/index.html"), "", event="post_tool")
        ).outcome
        == "deny"
    )


@pytest.mark.parametrize("damage", [lambda text: f"<<<<<<< HEAD\n{text}", lambda text: text.replace('"0.', '"9.', 1)])
def test_where_the_checkouts_list_cannot_be_used_the_one_that_was_bound_rules(repo, damage):
    repo.cli("init")
    repo.put(
        ".crosshook/hooks.json", damage(repo.read(".crosshook/hooks.json").replace("builtin:guard", "builtin:new"))
    )
    assert [started_in(repo, "claude_code", "web", event).outcome for event in (LS, SECRET)] == ["allow", "deny"]


def test_all_reaches_an_installed_agent_with_home_config_only_and_commits_the_same_bytes(repo):
    repo.put("crosshook.toml", RULE)
    repo.cli("sync")
    assert "kimi_code" not in repo.cli("status").out
    put_on_the_machine(repo, "kimi_code").cli("sync", "--check")
    assert "not bound on this machine: run crosshook sync" in repo.cli("status", code=1).out
    repo.cli("sync")
    assert started_in(repo, "kimi_code", "web", NPM).outcome == "deny"
    repo.cli("sync", "--bind")
    assert not (repo.home / ".hermes").exists()


def test_many_repos_share_one_entry_for_each_event_and_others_are_left_alone(repo):
    repo.cli("init")
    before = (repo.home / ".claude/settings.json").read_text()
    other, stranger = Project(repo.base, "it's $HOME"), Project(repo.base, "stranger")
    other.put("crosshook.toml", f'agents = ["claude_code"]\n{RULE}')
    other.put("sub/a", "")
    other.cli("sync")
    assert (repo.home / ".claude/settings.json").read_text() == before
    assert [started_in(other, "claude_code", "sub", event).outcome for event in (NPM, SECRET)] == ["deny", "allow"]
    repo.cli("eject")
    assert started_in(other, "claude_code", "sub", NPM).outcome == "deny"
    (repo.home / ".config/crosshook/bound/crosshook.py").unlink()
    outcomes = [
        started_in(each, "claude_code", cwd, LS).outcome for each, cwd in ((other, "sub"), (other, ""), (stranger, ""))
    ]
    assert outcomes == ["deny", "allow", "allow"]


@pytest.mark.parametrize("first", [("init",), ("install", "claude_code", "builtin:guard"), ("sync",)])
def test_no_bind_leaves_the_home_alone_until_bind(repo, first):
    repo.put("crosshook.toml", f'agents = ["claude_code"]\n{RULE}')
    assert "run crosshook sync --bind" in repo.cli(*first, "--no-bind").out
    repo.cli("init", "--agents", "kimi_code")
    repo.cli("sync")
    assert files_in(repo.home) == {} and "no-bind" not in git(repo, "status", "--short", "--ignored", "-uall")
    assert "subfolder" not in started_in(repo, "claude_code", "", START).said
    repo.cli("sync", "--bind")
    assert started_in(repo, "claude_code", "web", NPM).outcome == "deny"
    repo.cli("sync", "--unbind")
    repo.cli("sync")
    assert own_files(repo.home) == {}
    repo.cli("eject")
    assert not list((repo.root / ".git").glob("crosshook*"))


def test_ci_leaves_the_home_alone_and_is_not_remembered(repo):
    repo.env["CI"] = "true"
    repo.cli("init", "--agents", "claude_code", "kimi_code")
    assert files_in(repo.home) == {}
    del repo.env["CI"]
    for look in (("status",), ("doctor",), ("sync", "--check"), ("sync", "--dry-run"), ("uninstall", "kimi_code")):
        repo.cli(*look, code=None)
    assert files_in(repo.home) == {}
    repo.cli("sync")
    assert started_in(repo, "claude_code", "web", SECRET).outcome == "deny"


@pytest.mark.parametrize("name", [name for name in ROOT_ONLY if name != "goose"])
def test_a_teammate_is_told_once_what_to_run_and_that_closes_the_hole(repo, name):
    repo.cli("init", "--agents", name)
    commit(repo)
    teammate = put_on_the_machine(cloned(repo), name)
    teammate.put(teammate.home / ".pi/agent/trust.json", '{"/": true}')
    teammate.put(teammate.home / ".vibe/trusted_folders.toml", 'trusted = ["/"]')
    before = own_files(teammate.home)
    calls = [START, testing.prompt("hi"), LS, testing.stop()]
    calls = [event for event in calls if testing.payload_for(event, name)]
    said = [started_in(teammate, name, "", event, session).said for session in "ab" for event in calls]
    assert sum("run once: crosshook sync" in each for each in said) == 1
    assert own_files(teammate.home) == before
    teammate.cli("sync")
    assert started_in(teammate, name, "web", SECRET).outcome == "deny"
    shutil.rmtree(teammate.home / ".local")
    assert "run once" not in "".join(started_in(teammate, name, "", event).said for event in calls)


def test_in_a_subfolder_of_an_unbound_clone_another_repos_entry_tells_the_person(repo):
    repo.cli("init")
    commit(repo)
    git(repo, "clone", "-q", repo.root, repo.base / "second")
    assert "run once: crosshook sync" in started_in(repo, "claude_code", "../second/web", START).said


@pytest.mark.parametrize(
    ("name", "text"),
    [("claude_code", '{"model": '), ("claude_code", '{"a": 1,}'), ("openhands", '{"pre_tool_use": []}')],
)
def test_a_home_file_that_cannot_take_entries_is_kept_and_stops_nothing_else(repo, name, text):
    with repo.entered():
        file = repo.put(agent(name).config_file(Scope.home()).path, text)
    put_on_the_machine(repo, name, "goose").put("crosshook.toml", RULE)
    assert f"{name} could not be bound" in repo.cli("sync").out
    assert file.read_text() == text
    assert [started_in(repo, each, cwd, NPM).outcome for each, cwd in ((name, ""), ("goose", "web"))] == ["deny"] * 2


def test_a_home_that_a_newer_release_has_bound_does_not_stop_a_sync(repo):
    repo.cli("init")
    ledger = repo.home / ".config/crosshook/bound/ledger.json"
    ledger.write_text(json.dumps(json.loads(ledger.read_text()) | {"release": "99.0.0"}))
    add(repo, RULE)
    assert "left as they are" in repo.cli("sync").out
    assert started_in(repo, "claude_code", "", NPM).outcome == "deny"


@pytest.mark.parametrize("release", ["0.1.0", "0.2.0"])
def test_another_repos_sync_upgrades_an_earlier_binding_and_it_keeps_its_consent(project, release):
    unpack(project, "bound", release).put("web/a", "")
    other = put_on_the_machine(Project(project.base, "other"), "claude_code")
    other.cli("init")
    assert "crosshook:bound:" not in (project.home / ".claude/settings.json").read_text()
    for name in ("claude_code", "kimi_code", "hermes"):
        answers = [started_in(project, name, "web", event) for event in (LS, testing.shell("touch forbidden"))]
        assert [each.outcome for each in answers] == ["allow", "deny"] and "that is forbidden" in answers[1].said


def test_on_openhands_the_projects_file_runs_the_users_hooks_too(repo):
    mine = {
        "matcher": "terminal",
        "hooks": [{"type": "command", "command": "grep -q sudo && { echo no sudo >&2; exit 2; }; exit 0"}],
    }
    repo.put(repo.home / ".openhands/hooks.json", json.dumps({"hooks": {"PreToolUse": [mine]}}))
    repo.put(
        repo.home / ".config/crosshook/crosshook.toml", f'agents = ["openhands"]\n{RULE}[[rule]]\nprompt = "psst"\n'
    )
    repo.cli("sync", "--user")
    repo.install("openhands", handler("open('calls', 'a').write('x')"))
    (repo.bin / "grep").symlink_to(shutil.which("grep"))
    events = (LS, NPM, testing.shell("sudo ls"), testing.write("a", "sudo"), testing.prompt("psst"))
    assert [repo.fire("openhands", event).outcome for event in events] == ["allow", "deny", "deny", "allow", "deny"]
    assert repo.read("calls") == "xxxx"
    repo.cli("status")


def test_a_hook_call_with_no_home_leaves_nothing_in_the_repo(repo):
    repo.cli("init", "--no-bind")
    before = os.listdir(repo.root)
    del repo.env["XDG_CACHE_HOME"]
    for event, outcome in ((SECRET, "deny"), (LS, "warn")):  # it cannot keep its log
        assert repo.fire("claude_code", event, env={"HOME": "~", "TMPDIR": str(repo.base)}).outcome == outcome
    assert os.listdir(repo.root) == before


@pytest.mark.parametrize("agents", [["claude_code"], ["claude_code", "gemini_cli"]])
@pytest.mark.parametrize("consent", ["trust", "bind"])
def test_in_a_subfolder_we_run_what_the_agent_would_have_read_at_the_root(repo, agents, consent):
    def group(command):
        return [{"hooks": [{"type": "command", "command": command}]}]

    hooks = {
        "PreToolUse": group("read -r call; case $call in *terraform*) exit 2; esac"),
        "PreCompact": group("touch compacted"),
    }
    repo.put(".claude/settings.json", json.dumps({"hooks": hooks, "permissions": {"deny": ["Bash(npm *)"]}}))
    repo.cli("init", "--agents", *agents)
    calls = (testing.shell("terraform plan"), NPM, LS)
    assert [started_in(repo, "claude_code", "web", call).outcome for call in calls] == ["allow", "deny", "allow"]
    trust_in_claude(repo) if consent == "trust" else repo.cli("sync", "--bind")
    assert [started_in(repo, "claude_code", "web", call).outcome for call in calls] == ["deny", "deny", "allow"]
    assert "PreCompact" in json.loads(repo.read(repo.home / ".claude/settings.json"))["hooks"]
    repo.cli("sync", "--check")
