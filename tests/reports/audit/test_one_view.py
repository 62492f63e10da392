"""Every scope in force is seen by `try` and the log, and so is what hooks only observe."""

import json

from crosshook import testing
from tests.support.project import KEY_HANDLER, Project, handler

LS, SECRET = testing.shell("ls"), testing.shell("cat .env")
KEY = testing.shell("echo AKIA > a")


def logged(project, *filters):
    return [json.loads(line) for line in project.cli("log", "--json", *filters).out.splitlines()]


def both_scopes(project, event, order=(True, False)):
    return [project.fire("claude_code", event, user=user).outcome for user in order]


def test_a_call_that_the_users_guard_denies_is_one_record_that_says_so(project):
    project.cli("install", "claude_code", "builtin:guard", "--user")
    project.cli("try", "--shell", "cat .env", "--expect", "deny")
    project.cli("install", "claude_code", "builtin:log")
    project.cli("try", "--shell", "cat .env", "--expect", "deny")
    assert both_scopes(project, SECRET) == both_scopes(project, SECRET, (False, True))[::-1] == ["deny", "allow"]
    both_scopes(project, LS)
    records = logged(project)
    assert [(record["command"], record["outcome"]) for record in records] == [
        ("cat .env", "deny"),
        ("cat .env", "deny"),
        ("ls", "allow"),
    ]
    assert [run["name"] for run in records[1]["hooks"]] == ["guard"]


def test_the_users_log_hears_of_the_projects_deny(project):
    project.cli("install", "claude_code", "builtin:log", "--user")
    project.install("claude_code")
    both_scopes(project, KEY)
    assert [record["outcome"] for record in logged(project)] == ["deny"]


def test_with_no_log_at_any_scope_a_deny_is_not_stored(project):
    project.install("claude_code")
    assert project.fire("claude_code", KEY).outcome == "deny"
    assert logged(project) == []


def test_a_hook_that_observes_shows_nothing_and_is_logged_with_no_further_step(project):
    project.install("claude_code", "print('noise')\n" + KEY_HANDLER, "--mode", "observe")
    project.install("claude_code", handler("assert 'boom' not in event.command"), "--mode", "observe", name="fragile")
    for event in (KEY, LS, testing.shell("boom")):
        answer = project.fire("claude_code", event)
        assert (answer.out, answer.err) == ("", "")
    (would,) = logged(project, "--would", "deny")
    assert (would["outcome"], would["would"], would["hooks"][0]["reason"]) == ("allow", "deny", "no AWS keys in files")
    assert [record["command"] for record in logged(project, "--hook", "fragile")] == ["boom"]
    assert "would deny: no AWS keys" in project.cli("log").out
    assert "would deny" in project.cli("try", "--shell", "echo AKIA > a").out


def test_the_log_is_picked_by_rule_and_read_across_repos(project):
    other = Project(project.base, "other")
    for each in (project, other):
        rule = f'[[rule]]\nname = "no-{each.root.name}"\nshell = "ls"\nmode = "observe"\nagents = "claude_code"\n'
        each.put("crosshook.toml", rule)
        each.cli("sync")
        each.fire("claude_code", LS)
    assert logged(project, "--rule", "no-other") == []
    assert [record["repo"] for record in logged(project, "--all-repos")] == ["project", "other"]
    assert [record["repo"] for record in logged(project, "--all-repos", "--rule", "no-other")] == ["other"]
