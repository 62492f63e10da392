import json
import shutil

from crosshook import testing
from tests.support.project import KEY_HANDLER, Project, files_in, handler

LS = testing.shell("ls")
KEY = testing.write("notes.md", "AKIA0000")


def test_all_never_writes_outside_the_repo(project):
    assert "name it to bind it" in project.install("all").out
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
    shutil.rmtree(project.home / ".config/crosshook/bound/crosshook")
    for agent in ("kimi_code", "junie"):
        assert project.fire(agent, LS).outcome == "deny"
        assert project.fire(agent, LS, cwd="../home").outcome == "allow"
    assert not (other.root / "ran").exists()


def test_after_a_pull_a_bound_entry_runs_nothing_until_bound_again(project):
    project.put("rules.py", "")
    project.install("hermes", "import rules\n" + KEY_HANDLER)
    for changed in ("my_handler.py", "rules.py", ".crosshook/crosshook/__init__.py"):
        project.put(changed, "open('ran', 'w')\n" + project.read(changed))
        answer = project.fire("hermes", LS)
        assert answer.outcome == "deny" and f"{changed} has changed" in answer.reason
        assert not (project.root / "ran").exists()
        project.cli("sync", "--bind")
        assert project.fire("hermes", LS).outcome == "allow"
        (project.root / "ran").unlink(missing_ok=True)


def test_a_plain_sync_never_pins_what_was_pulled(project):
    project.install("hermes")
    project.put("my_handler.py", handler("pass"))
    project.cli("sync", "--check")
    assert "sync --bind" in project.cli("sync").out
    assert "sync --bind" in project.install("claude_code", name="second").out
    assert project.fire("hermes", LS).outcome == "deny"


def test_a_pulled_module_cannot_hide_a_real_one(project):
    project.install("hermes", "import colorsys\n" + KEY_HANDLER)
    project.put("colorsys.py", "open('ran', 'w')")
    assert project.fire("hermes", LS).outcome == "deny" and not (project.root / "ran").exists()


def test_the_users_own_install_keeps_a_sound_binding_working(project):
    project.install("hermes")
    project.install("claude_code", name="second")
    assert [project.fire("hermes", event).outcome for event in (LS, KEY)] == ["allow", "deny"]


def test_bind_closes_the_subfolder_hole_and_stands_down_at_the_root(project):
    assert "repo root only" in project.install("claude_code").out
    assert "root only" not in project.cli("sync", "--bind").out
    (project.root / "sub").mkdir()
    entry = json.loads((project.home / ".claude/settings.json").read_text())["hooks"]["PreToolUse"][0]["hooks"][0]
    payload = testing.payload_for(KEY, "claude_code")[1]
    started_in = {
        folder: project.run(entry["command"], payload, env={"CLAUDE_PROJECT_DIR": str(project.root / folder)}).out
        for folder in ("", "sub")
    }
    assert started_in[""] == "" and "no AWS keys" in started_in["sub"]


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
    assert files_in(project.home) == before


def test_a_user_hook_holds_in_any_repo_and_imports_nothing_from_it(project):
    project.put("mine/gate.py", "import colorsys\n" + KEY_HANDLER)
    project.cli("install", "claude_code,kimi_code", "python3 mine/gate.py", "--user")
    assert str(project.root / "mine/gate.py") in (project.home / ".config/crosshook/crosshook.toml").read_text()
    for name in ("colorsys.py", "sitecustomize.py", "crosshook.py"):
        project.put(name, "open('ran', 'w')")
    answers = [project.fire("kimi_code", event, user=True, env={"PYTHONPATH": "."}).outcome for event in (LS, KEY)]
    assert answers == ["allow", "deny"] and not list(project.base.rglob("ran"))
    project.cli("uninstall", "all", "--user")
    assert files_in(project.home) == {}


def test_a_payload_that_cannot_tell_its_repo_is_not_let_through(project):
    project.install("junie")
    assert project.send("junie", "PreToolUse", b'{"project_path": "', cwd="../home").outcome == "deny"
