import json

import pytest

from crosshook import testing
from tests.support.git import commit, git, start
from tests.support.project import files_in

API = """[[rule]]
name = "no-pip"
shell = "pip *"

[[rule]]
write = "*.sql"

[[hook]]
command = "python3 note.py"

[permissions]
rules = ["deny:file_read:secrets/**"]
"""
NOTE = 'from crosshook import run\nrun(lambda event: open("calls", "a").write("x") and None)\n'
OWN = '[[rule]]\nshell = "make *"\n'


@pytest.fixture
def repo(project):
    start(project).put("crosshook.toml", 'agents = ["claude_code", "kimi_code"]\nfolders = ["packages/*"]\n')
    project.put("packages/api/crosshook.toml", API)
    project.put("packages/api/note.py", NOTE)
    project.put("packages/web/index.js", "")
    project.put("fixtures/old/crosshook.toml", '[[rule]]\nshell = "ls *"\n')
    project.cli("sync", cwd="packages/api")
    return project


def add_many_packages(repo):
    for number in range(30):
        repo.put(f"packages/p{number}/crosshook.toml", f'[[rule]]\nshell = "tool{number} *"\n')
    repo.cli("sync")


@pytest.mark.parametrize("crowded", [False, True], ids=["alone", "among many"])
@pytest.mark.parametrize(
    ("event", "cwd", "outcome"),
    [
        (testing.shell("pip install x"), "packages/api", "deny"),
        (testing.shell("cd packages/api && pip install x"), "", "deny"),
        (testing.shell("for a in packages/*; do (cd $a && pip install x); done"), "", "deny"),
        (testing.shell('cd "$(cat where)" && pip install x'), "", "deny"),
        (testing.shell('cd "$CLAUDE_PROJECT_DIR/packages/api" && pip install x'), "", "deny"),
        (testing.shell('cd "$CLAUDE_PROJECT_DIR" && pip install x'), "packages/api", "deny"),  # it may be empty
        (testing.shell('cd "$(git rev-parse --show-toplevel)" && pip install x'), "packages/api", "allow"),
        (testing.shell("pip install x"), "packages/web", "allow"),
        (testing.shell("cat packages/api/note.py; pip install x"), "", "allow"),
        (testing.shell("echo > packages/api/db/a.sql"), "", "deny"),
        (testing.shell("echo > ../api/a.sql"), "packages/web", "deny"),
        (testing.shell("echo > ../web/a.sql"), "packages/api", "allow"),
        (testing.shell("cat packages/api/secrets/key"), "", "deny"),
        (testing.shell("cat ../../secrets/key"), "packages/api", "allow"),
        (testing.shell("ls"), "fixtures/old", "allow"),
    ],
    ids=lambda value: getattr(value, "command", value),
)
def test_a_packages_policy_applies_there_and_nowhere_else(repo, event, cwd, outcome, crowded):
    if crowded:
        add_many_packages(repo)
    assert repo.fire("claude_code", event, cwd=cwd).outcome == outcome


def test_a_packages_handler_runs_in_it_and_only_for_calls_that_concern_it(repo):
    assert not (repo.root / "packages/api/.crosshook").exists()
    for command in ("ls", "cat packages/web/index.js", "cat packages/api/note.py"):
        repo.fire("claude_code", testing.shell(command))
    assert repo.read("packages/api/calls") == "x"


@pytest.mark.parametrize("crowded", [False, True], ids=["alone", "among many"])
@pytest.mark.parametrize(
    ("command", "concerned"), [("rm -r .", True), ("rm -r packages", True), ("rm -r packages/ap", False)]
)
def test_a_call_that_takes_a_folder_above_a_package_concerns_it(repo, command, concerned, crowded):
    if crowded:
        add_many_packages(repo)
    repo.fire("claude_code", testing.shell(command))
    assert (repo.root / "packages/api/calls").exists() == concerned


@pytest.mark.parametrize("folder", ["$CLAUDE_PROJECT_DIR", "$(git rev-parse --show-toplevel)", "$OTHER_PROJECT_DIR"])
def test_a_packages_handler_hears_a_call_from_a_folder_that_is_only_guessed(repo, folder):
    repo.fire("claude_code", testing.shell(f'cd "{folder}" && pytest packages/api'))
    assert repo.read("packages/api/calls") == "x"


def test_status_and_why_name_the_package_and_a_config_that_never_runs(repo):
    said = json.loads(repo.cli("status", "--json", code=None).out)
    rule = next(each for each in said["declared"] if each["name"] == "no-pip")
    assert (rule["layer"], rule["file"], rule["line"]) == ("folder packages/api", "packages/api/crosshook.toml", 1)
    assert any("fixtures/old/crosshook.toml" in note for note in said["notes"])
    repo.fire("claude_code", testing.shell("echo > packages/api/a.sql"))
    assert "(folder packages/api, packages/api/crosshook.toml:5)" in repo.cli("why", cwd="packages/api").out


def test_a_packages_pulled_change_is_drift_and_a_sync_brings_it_to_bound_agents(repo):
    repo.cli("sync", "--bind")
    repo.put("packages/api/crosshook.toml", OWN)
    repo.cli("sync", "--check", code=1)
    assert (
        "packages/api/crosshook.toml has changed"
        in repo.fire("claude_code", testing.shell("ls"), cwd="packages/api").out
    )
    pip = testing.shell("pip install x")
    assert repo.fire("kimi_code", pip, cwd="packages/api").outcome == "deny"
    repo.cli("sync")
    assert repo.fire("kimi_code", pip, cwd="packages/api").outcome == "allow"


@pytest.mark.parametrize("folders", ["../other", "/etc", "a/**b"])
def test_folders_lie_in_the_project(repo, folders):
    repo.put("crosshook.toml", f'folders = ["{folders}"]\n')
    assert "crosshook.toml:1" in repo.cli("sync", code=2).err.replace(", line ", ":")


def test_a_personal_overlay_adds_and_changes_no_tracked_file(repo):
    commit(repo)
    repo.put("crosshook.local.toml", OWN)
    repo.cli("sync", "--check")
    assert "crosshook.local.toml has changed" in repo.fire("claude_code", testing.shell("make")).out
    repo.cli("sync")
    assert git(repo, "status", "--porcelain") == ""
    assert repo.fire("claude_code", testing.shell("make")).outcome == "deny"
    assert "(local, crosshook.local.toml:1)" in repo.cli("why").out
    (repo.root / "crosshook.local.toml").unlink()
    assert repo.fire("claude_code", testing.shell("make")).outcome == "allow"
    repo.cli("sync")
    assert not (repo.root / ".crosshook/local.json").exists()


def test_an_overlay_says_what_the_teams_entries_cannot_carry(repo):
    repo.put("crosshook.local.toml", '[[hook]]\ncommand = "true"\nevents = ["stop"]\n[instructions]\ntext = "x"\n')
    said = " ".join(repo.cli("sync").out.split())
    assert "never runs at stop" in said and "instructions would change tracked files" in said


@pytest.mark.parametrize(
    ("permissions", "told"),
    [
        ('rules = ["deny:shell:ufw allow *"]', False),
        ('rules = [" Allow:shell:ls"]', True),
        ('group = [{agents = ["claude_code"], rules = ["allow:shell:ls"]}]', True),
    ],
)
def test_an_overlay_is_told_that_its_allow_rules_do_not_hold(repo, permissions, told):
    repo.put("crosshook.local.toml", f"[permissions]\n{permissions}\n")
    assert ("only deny and ask permissions hold" in repo.cli("sync").out) == told


@pytest.mark.parametrize("name", ["crosshook.local.toml", "packages/api/crosshook.toml"])
def test_a_misspelt_permission_is_refused_with_its_line(repo, name):
    repo.put(name, '[permissions]\nrules = [\n  "deny:shell:ls",\n  "deny:shel:make *",\n]\n')
    before = files_in(repo.root)
    assert f"{name}:4: rule 'deny:shel:make *'" in repo.cli("sync", code=2).err
    assert files_in(repo.root) == before


def test_an_overlay_with_no_wiring_to_ride_on_is_not_called_healthy(project):
    start(project).put("crosshook.local.toml", '[[hook]]\ncommand = "builtin:guard"\n')
    for command in ("sync", "status"):
        assert project.cli(command).out.count("never runs") == 1
    assert "not set up" in project.cli("guard", "health", code=1).out


def test_uninstall_says_where_another_layers_hook_is(repo):
    assert "Delete it at packages/api/crosshook.toml:8" in repo.cli("uninstall", "all", "--name", "note", code=2).err
