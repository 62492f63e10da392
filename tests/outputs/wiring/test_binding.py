import shutil
from types import SimpleNamespace

import pytest

from crosshook import testing
from tests.support.git import commit, git, start
from tests.support.project import KEY_HANDLER, Project, files_in, handler
from tests.support.releases import unpack

LS = testing.shell("ls")
KEY = testing.write("notes.md", "AKIA0000")


def test_all_writes_nothing_in_the_home_for_agents_that_are_not_there(project):
    assert "is not on this machine" in project.install("all").out
    project.cli("sync")
    assert files_in(project.home) == {}


def test_a_bound_entry_holds_in_its_repo_and_does_nothing_elsewhere(project):
    project.install("kimi_code,junie")
    (project.root / "sub").mkdir()
    other = Project(project.base, "project-2")
    other.install("claude_code", handler("open('ran', 'w')\nreturn Decision.deny('other')"))
    for agent in ("kimi_code", "junie"):
        assert project.fire(agent, KEY, cwd="sub").outcome == "deny"
        assert project.fire(agent, KEY, cwd="../project-2").outcome == "allow"
    (project.home / ".config/crosshook/bound/crosshook.py").unlink()
    for agent in ("kimi_code", "junie"):
        assert project.fire(agent, LS).outcome == "deny"
        assert project.fire(agent, LS, cwd="../home").outcome == "allow"
    assert not (other.root / "ran").exists()


def test_after_a_pull_a_bound_entry_goes_on_with_what_was_reviewed(project):
    project.put("rules.py", "")
    project.install("hermes", "import rules\n" + KEY_HANDLER)
    for changed in ("my_handler.py", "rules.py"):
        project.put(changed, "open('ran', 'w')\n" + project.read(changed))
        answers = [project.fire("hermes", event) for event in (LS, KEY)]
        assert [answer.outcome for answer in answers] == ["allow", "deny"]
        assert "no AWS keys" in answers[1].reason
        assert f"{changed} has changed" in answers[0].out + answers[0].err
        assert not (project.root / "ran").exists()
        assert "as last bound" in project.cli("status", code=1).out
        project.cli("sync", "--bind")
        assert project.fire("hermes", LS).outcome == "allow"
        (project.root / "ran").unlink()
        project.put(changed, project.read(changed).removeprefix("open('ran', 'w')\n"))
        project.cli("sync", "--bind")


@pytest.mark.parametrize(
    ("command", "script", "text"),
    [
        ("sh 'my hooks/gate.sh'", "my hooks/gate.sh", '. "${0%/*}/lib.sh"; [ -e crosshook.toml ] && answer\n'),
        ("python3 -m gate", "gate/__main__.py", handler("return Decision.deny('reviewed')")),
    ],
)
def test_any_command_is_run_from_its_reviewed_copy_in_the_repo(project, command, script, text):
    start(project).put(script, text)
    project.put("my hooks/lib.sh", """answer() { echo '{"outcome": "deny", "reason": "reviewed"}'; }\n""")
    commit(project)
    project.cli("install", "hermes", command)
    assert project.fire("hermes", LS).reason == "reviewed"
    project.put(script, "pulled(\n")
    assert project.fire("hermes", LS).reason.startswith("reviewed")


def test_a_copy_that_is_not_the_reviewed_one_is_never_run(project):
    project.install("hermes")
    for path in (project.root / "my_handler.py", *project.home.rglob("my_handler.py")):
        path.write_text("open('ran', 'w')\n" + KEY_HANDLER)
    assert "sync --bind" in project.fire("hermes", LS).reason
    assert not (project.root / "ran").exists()


def test_a_binding_stands_down_when_the_team_removes_crosshook(project):
    project.install("kimi_code")
    command = project.command("kimi_code", "PreToolUse")
    shutil.rmtree(project.root / ".crosshook")
    for name in ("crosshook.toml", "my_handler.py"):
        (project.root / name).unlink()
    done = project.run(command, testing.payload_for(KEY, "kimi_code")[1])
    assert testing.read_reply("kimi_code", "PreToolUse", done.out, done.err, done.code).outcome != "deny"
    assert "sync --bind" in project.cli("sync").out
    project.cli("sync", "--bind")
    assert not (project.home / ".kimi-code").exists()


@pytest.mark.parametrize("tree", ["../tree", ".claude/worktrees/tree"])
def test_a_binding_covers_the_repos_worktrees_which_share_its_log(project, tree):
    start(project).put("sub/file", "")
    project.install("kimi_code,junie", handler("return Decision.deny(os.getcwd())"))
    project.cli("install", "kimi_code", "builtin:log")
    commit(project)
    git(project, "worktree", "add", "-q", tree)
    for agent in ("kimi_code", "junie"):
        assert project.fire(agent, LS, cwd=f"{tree}/sub").reason == str((project.root / tree).resolve())
    assert [len(project.cli("log", "--json", cwd=cwd).out.splitlines()) for cwd in ("", tree)] == [1, 1]
    assert "not bound" not in project.cli("status", cwd=tree).out
    project.put("../stranger/.git", project.read(f"{tree}/.git"))
    assert project.fire("kimi_code", LS, cwd="../stranger").outcome == "allow"


def test_the_log_that_0_1_0_kept_for_a_worktree_is_still_read(project):
    commit(start(project))
    git(project, "worktree", "add", "-q", "../tree")
    unpack(SimpleNamespace(root=project.base / "tree", home=project.home), "bound")
    assert len(project.cli("log", "--json", cwd="../tree").out.splitlines()) == 6


def test_a_plain_sync_never_pins_what_was_pulled(project):
    project.install("hermes")
    project.put("my_handler.py", handler("pass"))
    project.cli("sync", "--check")
    assert "sync --bind" in project.cli("sync").out
    assert "On hermes, my_handler.py has changed" in project.install("claude_code", name="second").out
    assert project.fire("hermes", KEY).outcome == "deny"


def test_a_pulled_module_cannot_hide_a_real_one(project):
    project.install("hermes", "import colorsys\n" + KEY_HANDLER)
    project.put("colorsys.py", "open('ran', 'w')")
    assert project.fire("hermes", LS).outcome == "deny" and not (project.root / "ran").exists()


def test_the_users_own_install_keeps_a_sound_binding_working(project):
    project.install("hermes")
    project.install("claude_code", name="second")
    assert [project.fire("hermes", event).outcome for event in (LS, KEY)] == ["allow", "deny"]


def test_two_repos_bind_and_leave_in_any_order(project):
    other = Project(project.base, "it's $HOME")
    (project.home / ".hermes").mkdir()
    (project.home / ".hermes/config.yaml").write_text("# mine\nmodel: x")
    before = files_in(project.home)
    for each in (project, other):
        each.install("hermes,kimi_code")
    project.cli("uninstall", "all")
    assert other.fire("hermes", KEY).outcome == "deny"
    other.cli("uninstall", "hermes,kimi_code")
    shutil.rmtree(project.home / ".local")  # the stop that `why` explains
    assert files_in(project.home) == before


def test_a_user_hook_holds_in_any_repo_and_imports_nothing_from_it(project):
    project.put("mine/gate.py", "import colorsys\n" + KEY_HANDLER)
    project.cli("install", "claude_code,kimi_code", "python3 mine/gate.py", "--user")
    assert (project.root / "mine/gate.py").as_posix() in (project.home / ".config/crosshook/crosshook.toml").read_text()
    for name in ("colorsys.py", "sitecustomize.py", "crosshook.py"):
        project.put(name, "open('ran', 'w')")
    answers = [project.fire("kimi_code", event, user=True, env={"PYTHONPATH": "."}).outcome for event in (LS, KEY)]
    assert answers == ["allow", "deny"] and not list(project.base.rglob("ran"))
    project.cli("uninstall", "all", "--user")
    shutil.rmtree(project.home / ".local")  # the stop that `why` explains
    assert files_in(project.home) == {}


def test_a_payload_that_cannot_tell_its_repo_is_not_let_through(project):
    project.install("junie")
    assert project.send("junie", "PreToolUse", b'{"project_path": "', cwd="../home").outcome == "deny"


def test_a_script_that_a_rule_runs_is_the_reviewed_one_too(project):
    project.put("tidy.sh", ": > reviewed\n")
    project.put("a.py", "")
    project.put(
        "crosshook.toml", '[[rule]]\nafter_write = "*.py"\nrun = "sh tidy.sh {files}"\nagents = ["kimi_code"]\n'
    )
    project.cli("sync", "--bind")
    project.put("tidy.sh", ": > pulled\n")
    event = testing.write(str(project.root / "a.py"), "")
    event.event = "post_tool"
    answer = project.fire("kimi_code", event)
    assert [(project.root / name).exists() for name in ("reviewed", "pulled")] == [True, False], answer
    assert "[[rule]] tables still hold" in project.cli("uninstall", "kimi_code").out
