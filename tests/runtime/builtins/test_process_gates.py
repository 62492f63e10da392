import os
import subprocess

import pytest

from crosshook import testing
from crosshook.runtime.builtins import tdd, tests_before_push, tests_before_stop
from crosshook.runtime.decision import Decision
from crosshook.runtime.engine.builtin import HookSetup
from crosshook.runtime.engine.trace import Trace

TESTS = "echo run >> ../runs; cat verdict; grep -q pass verdict"


@pytest.fixture
def setup(project):
    project.env["PATH"] = os.environ["PATH"]
    with project.entered():
        subprocess.run(["git", "init", "-q"], check=True)
        project.put("verdict", "pass")
        yield HookSetup({"command": TESTS}, str(project.root))


def push(setup, command="git push"):
    return tests_before_push.handle(testing.shell(command), setup)


def test_a_push_needs_a_pass_on_the_tree_as_it_is_now(project, setup):
    assert push(setup) is None and push(setup, "git add -A && git commit -m x && git push") is None
    assert project.read("../runs") == "run\n"
    project.put("verdict", "FAIL!")
    assert "FAIL!" in push(setup).reason


@pytest.mark.parametrize(
    "command", ["cd . && git -C . -c a=b push -u origin x", "sudo env A=1 sh -c 'git push'", "git push 'x"]
)
def test_a_push_is_seen_however_it_is_spelled(project, setup, command):
    project.put("verdict", "fail")
    assert push(setup, command).outcome == "deny"


@pytest.mark.parametrize(
    "command", ["git commit -m 'git push'", "git stash push", "git push --dry-run", "git -C .. push"]
)
def test_what_pushes_nothing_of_ours_runs_no_test(project, setup, command):
    assert push(setup, command) is None and not (project.base / "runs").exists()


@pytest.mark.parametrize("change", ["echo fail > verdict", "sed -i s/a/b/ verdict", "git checkout other"])
def test_a_change_in_the_same_command_is_not_what_was_tested(setup, change):
    assert "command of its own" in push(setup, f"{change} && git push").reason


def test_with_no_command_one_is_guessed_or_asked_for(project, setup):
    setup.table = {}
    assert "[tests]" in push(setup).reason
    project.put("Makefile", "test:\n\t@exit 3\n")
    assert "`make test` failed" in push(setup).reason
    setup.scope = "user"
    assert "[tests]" in push(setup).reason


def test_tests_that_hang_are_no_pass(setup):
    setup.table, setup.seconds = {"command": "sleep 60"}, 0.2
    assert "did not finish" in push(setup).reason


def test_the_agent_keeps_working_while_tests_fail_up_to_the_cap(project, setup):
    project.put("verdict", "fail")
    stops = [testing.stop(stop_active=count not in (0, 4)) for count in range(5)]
    assert [tests_before_stop.handle(each, setup).outcome for each in stops] == ["deny"] * 3 + ["warn", "deny"]
    project.put("verdict", "pass")
    assert tests_before_stop.handle(testing.stop(), setup) is None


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
def test_a_source_edit_needs_a_test_edit_or_a_failing_test_first(setup, build, arguments, fields, earns):
    source, earlier = testing.edit("src/a.py", "a", "b"), build(*arguments, **fields)
    assert "src/a.py" in tdd.handle(source, setup).reason and tdd.handle(earlier, setup) is None
    tdd.record(Trace(earlier, [], Decision.allow()), setup)
    assert (tdd.handle(source, setup) is None) == earns


def test_a_denied_test_edit_earns_nothing(setup):
    tdd.record(Trace(testing.write("tests/test_a.py", "x"), [], Decision.deny("no")), setup)
    assert tdd.handle(testing.write("a.py", "x"), setup).outcome == "deny"


def test_the_tree_that_is_pushed_is_the_one_tested(project, setup):
    git = ["git", "-c", "user.name=t", "-c", "user.email=t@example.com"]
    subprocess.run([*git, "commit", "-q", "--allow-empty", "-m", "first"], check=True)
    subprocess.run([*git, "worktree", "add", "-q", "../side"], check=True)
    project.put("../side/verdict", "fail")
    assert push(setup) is None and push(setup, "cd ../side && git subtree push -P a o m").outcome == "deny"
