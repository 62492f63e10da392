import json
from pathlib import Path

import pytest

from crosshook import testing
from crosshook.config import Scope
from crosshook.evidence.trying import try_event
from tests.support.git import start
from tests.support.project import edit_the_runtime


def test_init_wires_only_the_agents_on_this_machine(cli, home):
    (home / ".claude").mkdir()
    assert cli("guard", "init", "--dry-run")[0] == 0
    assert not (home / ".config/crosshook").exists()
    assert cli("guard", "init")[0] == 0
    assert {path.name for path in home.iterdir()} - {".local"} == {"bin", ".claude", ".config"}
    assert [path.name for path in Path.cwd().iterdir()] == [".git"]
    assert "Everything is in sync" in cli("guard", "init")[1]
    for command, outcome in (("git reset --hard", "deny"), ("touch ~/.crosshook-pause", "deny"), ("ls", "allow")):
        (answer,) = try_event(testing.shell(command), ["claude_code"], Scope.home())
        assert answer.meets(outcome)


def test_init_for_a_project_leaves_the_home_alone(cli, home):
    assert cli("guard", "init", "--repo", "--agents", "claude_code")[0] == 0
    (entry,) = json.loads(Path(".claude/settings.json").read_text())["hooks"]["PreToolUse"]
    assert "matcher" not in entry  # a tool that we have never seen may carry a command
    assert not (home / ".claude").exists()


def test_init_says_when_there_is_no_agent(cli):
    code, printed = cli("guard", "init")
    assert (code, "--agents" in printed) == (2, True)


def test_health_finds_missing_wiring_and_a_changed_copy(cli):
    assert cli("guard", "health")[0] == 1
    cli("guard", "init", "--repo", "--agents", "claude_code")
    assert cli("guard", "health")[0] == 0
    edit_the_runtime(".", "families/delete.py", "families/gone.py")
    code, printed = cli("guard", "health")
    assert (code, "crosshook sync" in printed) == (1, True)


def test_explain_shows_the_steps_and_follows_the_settings(cli):
    code, printed = cli("guard", "explain", "cd src && sudo git clean -f", "--json")
    explanation = json.loads(printed)
    assert (code, explanation["verdict"], explanation["matches"][0]["rule"]) == (1, "deny", "git-worktree.clean")
    assert explanation["steps"][-1] == {
        "command": "git clean -f",
        "directory": str(Path.cwd() / "src"),
        "run_by": "sudo",
    }
    Path("crosshook.toml").write_text('[guard.rules]\ngit-worktree.clean = "warn"\n')
    code, printed = cli("guard", "explain", "git clean -f")
    assert (code, "Verdict: warn" in printed) == (0, True)


def test_a_mistyped_rule_is_an_error_with_a_suggestion(cli):
    Path("crosshook.toml").write_text('[guard.rules]\ndatabse = "off"\n')
    code, printed = cli("guard", "explain", "ls")
    assert code == 2
    assert "crosshook.toml:2" in printed
    assert 'Did you mean "database"' in printed


def test_init_binds_a_named_agent_however_its_id_is_spelt(cli, home):
    assert cli("guard", "init", "--repo", "--agents", "claude_code,Kimi-Code")[0] == 0
    assert "crosshook:bound:" in (home / ".kimi-code/config.toml").read_text()


def test_explain_has_the_say_of_every_scope_and_agrees_with_try(project):
    project.cli("guard", "init", "--agents", "claude_code")
    project.put("crosshook.toml", '[[rule]]\nshell = "deploy *"\naction = "deny"\nreason = "CI deploys"\n')
    project.cli("sync")
    for command, verdict in (("deploy prod", "deny"), ("cat .env", "deny"), ("ls", "allow")):
        project.cli("try", "--shell", command, "--agents", "claude_code", "--expect", verdict)
        assert f"Verdict: {verdict}" in project.cli("guard", "explain", command, code=int(verdict == "deny")).out


def test_try_says_when_it_rests_on_todays_state_and_a_check_does_not_rest_on_it(project):
    start(project)
    checks = [("git reset --hard", "deny"), ("rm -rf docs/drafts", "escalate"), ("rm -rf build", "allow")]
    project.put("crosshook.toml", "".join(f'[[check]]\nshell = "{c}"\nexpect = "{e}"\n' for c, e in checks))
    project.cli("init", "--agents", "claude_code")
    assert "today" in project.cli("try", "--shell", "git reset --hard", "--expect", "allow").out
    assert "today" not in project.cli("try", "--shell", "ls").out
    project.cli("verify", "--checks-only")


@pytest.mark.parametrize(
    "command", [("guard", "init", "--repo", "--agents", "claude_code"), ("install", "claude_code", "builtin:guard")]
)
def test_however_the_guard_is_wired_it_asks_before_unsaved_work_is_lost(project, command):
    start(project).cli(*command)
    project.put("src/new.py", "a day's work")
    assert project.fire("claude_code", testing.shell("rm -rf src")).outcome == "escalate"
