"""`crosshook permissions`, as a user runs it."""

import json

import pytest

from crosshook.editing import read_data
from tests.support.project import files_in

CURL = "--rule=deny:shell:curl *"


def hows(project, *args, code=0):
    found = json.loads(project.cli("permissions", *args, "--json", code=code).out)["agents"]
    return {each["agent"]: [rule["how"] for rule in each["rules"]] for each in found}


def test_a_preview_shows_all_agents_and_writes_nothing(project):
    before = files_in(project.base)
    assert len(hows(project, CURL, code=1)) == 29
    assert 'prefix_rule(pattern=["curl"]' in project.cli("permissions", CURL, "--agents", "codex_cli").out
    assert "+++ b/opencode.json" in project.cli("permissions", CURL, "--write", "--dry-run", code=1).out
    assert files_in(project.base) == before


def test_the_backstop_makes_a_rule_hold(project):
    agents = ("--agents", "vscode_copilot,goose,kimi_code,claude_code")
    assert hows(project, CURL, *agents, code=1)["goose"] == ["unrepresentable"]
    expected = {"claude_code": ["native + backstop"]} | {
        a: ["backstop"] for a in ("goose", "kimi_code", "vscode_copilot")
    }
    assert hows(project, CURL, *agents, "--backstop") == expected
    assert hows(project, CURL, *agents, "--backstop", "--write") == expected
    project.cli("try", "--shell", "true && A=1 curl a", *agents, "--expect", "deny")
    project.cli("try", "--shell", "echo curl", *agents, "--expect", "allow")


def test_all_writes_nothing_in_the_home_for_agents_that_are_not_there(project):
    assert hows(project, CURL, "--write", "--backstop", code=1)["kimi_code"] == ["backstop"]
    assert files_in(project.home) == {}


@pytest.mark.parametrize("scope", [(), ("--user",)])
def test_the_users_own_rules_stay_through_writing_and_removal(project, scope):
    base = project.home if scope else project.root
    settings = project.put(base / ".claude/settings.json", '{\r\n\t"permissions": {"deny": ["Bash(curl *)"]}\r\n}')
    project.put(base / (".config/opencode" if scope else "") / "opencode.jsonc", '{"permission": "ask"} // mine')
    before = files_in(project.base)
    rules = (CURL, "--rule=deny:file_read:.env", "--rule=ask:mcp:hub/drop", "--rule=deny:network_fetch:a.example")
    project.cli("permissions", *rules, "--write", "--backstop", *scope, code=1)
    assert read_data(settings)["permissions"]["deny"].count("Bash(curl *)") == 1
    project.cli("sync", "--check", *scope)
    project.cli("permissions", "--rule=allow:shell:npm *", "--write", *scope, code=1)
    project.cli("sync", "--check", *scope)
    project.cli("permissions", "--remove", *scope)
    assert files_in(project.base) == before


def test_opencodes_keys_run_from_loose_to_strict(project):
    project.put("opencode.json", '{"permission": {"bash": "ask"}}')
    for rule in ("deny:shell:git push -f *", "allow:shell:git *", "ask:shell:git push *"):
        project.cli("permissions", "--rule", rule, "--agents", "opencode", "--write")
        project.cli("sync", "--check")
    actions = list(read_data(project.root / "opencode.json")["permission"]["bash"].values())
    assert actions[:4] == ["ask", "allow", "ask", "deny"] and set(actions[4:]) <= {"deny"}


def test_cursor_always_gets_both_lists(project):
    project.cli("permissions", CURL, "--rule=allow:shell:ls *", "--agents", "cursor", "--write")
    project.cli("permissions", "--rule=allow:shell:ls *", "--remove")
    assert read_data(project.root / ".cursor/cli.json") == {"permissions": {"allow": [], "deny": ["Shell(curl)"]}}
    project.cli("sync", "--check")


def test_a_rule_does_not_spread_to_other_agents(project):
    project.cli("permissions", "--rule=allow:shell:ls *", "--agents", "claude_code", "--write")
    project.cli("permissions", CURL, "--agents", "droid,claude_code", "--write")
    assert read_data(project.root / ".factory/settings.json") == {"commandBlocklist": ["curl"]}
    project.cli("permissions", "--remove", "--agents", "claude_code")
    assert hows(project) == {"droid": ["native"]}
    project.cli("permissions", "--remove")
    assert files_in(project.root) == {}


def test_a_rule_deleted_from_an_agents_file_is_drift(project):
    project.cli("permissions", CURL, "--agents", "droid", "--write")
    project.put(".factory/settings.json", '{"commandBlocklist": []}')
    assert ".factory/settings.json" in project.cli("sync", "--check", code=1).out


def test_a_bad_rule_in_the_file_is_named_by_line(project):
    project.put("crosshook.toml", '[permissions]\nrules = [\n  "deny:shell",\n  "deny:bash",\n]\n')
    assert "crosshook.toml:4: rule 'deny:bash': unknown capability" in project.cli("sync", code=2).err
