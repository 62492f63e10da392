import os
import subprocess

import pytest

from crosshook import testing
from crosshook.runtime.builtins import tdd, tests_before_push, tests_before_stop
from crosshook.runtime.decision import Decision
from crosshook.runtime.dispatch import Trace
from crosshook.runtime.setting import Setting

TESTS = "echo run >> ../runs; cat verdict; grep -q pass verdict"


@pytest.fixture
def setting(project):
    project.env["PATH"] = os.environ["PATH"]
    with project.entered():
        subprocess.run(["git", "init", "-q"], check=True)
        project.put("verdict", "pass")
        yield Setting({"command": TESTS}, str(project.root))


def push(setting, command="git push"):
    return tests_before_push.handle(testing.shell(command), setting)


def test_a_push_needs_a_pass_on_the_tree_as_it_is_now(project, setting):
    assert push(setting) is None and push(setting, "git add -A && git commit -m x && git push") is None
    assert project.read("../runs") == "run\n"
    project.put("verdict", "FAIL!")
    assert "FAIL!" in push(setting).reason


@pytest.mark.parametrize(
    "command", ["cd . && git -C . -c a=b push -u origin x", "sudo env A=1 sh -c 'git push'", "git push 'x"]
)
def test_a_push_is_seen_however_it_is_spelled(project, setting, command):
    project.put("verdict", "fail")
    assert push(setting, command).outcome == "deny"


@pytest.mark.parametrize(
    "command", ["git commit -m 'git push'", "git stash push", "git push --dry-run", "git -C .. push"]
)
def test_what_pushes_nothing_of_ours_runs_no_test(project, setting, command):
    assert push(setting, command) is None and not (project.base / "runs").exists()


@pytest.mark.parametrize("change", ["echo fail > verdict", "sed -i s/a/b/ verdict", "git checkout other"])
def test_a_change_in_the_same_command_is_not_what_was_tested(setting, change):
    assert "command of its own" in push(setting, f"{change} && git push").reason


def test_with_no_command_one_is_guessed_or_asked_for(project, setting):
    setting.table = {}
    assert "[tests]" in push(setting).reason
    project.put("Makefile", "test:\n\t@exit 3\n")
    assert "`make test` failed" in push(setting).reason
    setting.scope = "user"
    assert "[tests]" in push(setting).reason


def test_tests_that_hang_are_no_pass(setting):
    setting.table, setting.seconds = {"command": "sleep 60"}, 0.2
    assert "did not finish" in push(setting).reason


def test_the_agent_keeps_working_while_tests_fail_up_to_the_cap(project, setting):
    project.put("verdict", "fail")
    assert [tests_before_stop.handle(testing.stop(), setting).outcome for _ in range(4)] == ["deny"] * 3 + ["warn"]
    project.put("verdict", "pass")
    assert tests_before_stop.handle(testing.stop(), setting) is None


EARNING = [
    (testing.write, ("tests/test_a.py", "x"), {}, True),
    (testing.shell, ("echo x >> web/a.test.ts",), {}, True),
    (testing.shell, ("uv run pytest -q",), {"event": "post_tool", "output": "1 failed, 2 passed"}, True),
    (testing.shell, ("npm run test",), {"event": "tool_failure"}, True),
    (testing.shell, ("pytest -q",), {"event": "post_tool", "output": "3 passed, 0 failed"}, False),
    (testing.shell, ("cat pytest.log",), {"event": "post_tool", "output": "1 failed"}, False),
    (testing.write, ("tests/test_a.py", "x"), {"session_id": "another"}, False),
    (testing.write, ("README.md", "x"), {}, False),
]


@pytest.mark.parametrize(("build", "arguments", "fields", "earns"), EARNING)
def test_a_source_edit_needs_a_test_edit_or_a_failing_test_first(setting, build, arguments, fields, earns):
    source, earlier = testing.edit("src/a.py", "a", "b"), build(*arguments, **fields)
    assert "src/a.py" in tdd.handle(source, setting).reason and tdd.handle(earlier, setting) is None
    tdd.record(Trace(earlier, [], Decision.allow()), setting)
    assert (tdd.handle(source, setting) is None) == earns


def test_a_denied_test_edit_earns_nothing(setting):
    tdd.record(Trace(testing.write("tests/test_a.py", "x"), [], Decision.deny("no")), setting)
    assert tdd.handle(testing.write("a.py", "x"), setting).outcome == "deny"


def test_the_tree_that_is_pushed_is_the_one_tested(project, setting):
    git = ["git", "-c", "user.name=t", "-c", "user.email=t@example.com"]
    subprocess.run([*git, "commit", "-q", "--allow-empty", "-m", "first"], check=True)
    subprocess.run([*git, "worktree", "add", "-q", "../side"], check=True)
    project.put("../side/verdict", "fail")
    assert push(setting) is None and push(setting, "cd ../side && git subtree push -P a o m").outcome == "deny"
