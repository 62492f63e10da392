"""`verify` where no agent is installed: the `[[check]]` tables, and the copy that they run in."""

import json
import os

import pytest

from tests.support.project import KEY_HANDLER, files_in, handler

KEY_CHECK = 'write = "notes.md"\ncontent = "key AKIA0000"\nexpect = "deny"'


def with_checks(project, *checks, source=KEY_HANDLER, agents="claude_code,cursor"):
    project.put("crosshook.toml", "".join(f"[[check]]\n{check}\n" for check in checks))
    project.install(agents, source)


def checked(project, code):
    findings = json.loads(project.cli("verify", "--json", code=code).out)["findings"]
    return [(each["result"], each["detail"]) for each in findings if each["subject"].startswith("check")]


def test_checks_are_judged_and_never_executed_and_nothing_is_touched(project):
    noisy = KEY_HANDLER.replace("def handler(event):", "def handler(event):\n    open('log', 'a')")
    command = f"touch {project.base.as_posix()}/executed"
    checks = (KEY_CHECK, f'shell = "{command}"\nexpect = "allow"', 'read = "a"\nexpect = "deny"')
    with_checks(project, *checks, source=noisy, agents="claude_code,cursor,kimi_code")
    before = files_in(project.base)
    assert checked(project, 1) == [("pass", "in 3 dialects"), ("pass", "in 3 dialects"), ("fail", "all: got allow")]
    assert files_in(project.base) == before


def test_a_handler_finds_its_own_data_file(project):
    project.put("policy.txt", "curl")
    source = handler("return Decision.deny('no') if open('policy.txt').read() in event.command else None")
    with_checks(project, 'shell = "curl x"\nexpect = "deny"', source=source, agents="goose")
    assert "1 passed, 0 failed" in project.cli("verify").out


@pytest.mark.parametrize(
    ("removed", "said"),
    [
        ("my_handler.py", "cannot be read"),
        (".crosshook/launch.py", "could not run"),
        (".cursor/hooks.json", "cursor: its entry is missing"),
    ],
)
def test_broken_wiring_fails_even_a_check_that_expects_a_deny(project, removed, said):
    with_checks(project, KEY_CHECK)
    (project.root / removed).unlink()
    ((result, detail),) = checked(project, 1)
    assert result == "fail" and said in detail


def test_a_check_that_no_hook_would_hear_of_fails(project):
    with_checks(project, 'prompt = "hello"\nexpect = "allow"')
    assert checked(project, 1) == [("fail", "no hook is wired for such a call")]


@pytest.mark.parametrize(
    ("check", "said"),
    [
        ('expect = "deny"', "exactly one of"),
        ('shell = "a"\nread = "b"\nexpect = "deny"', "exactly one of"),
        ('shell = "a"\ncontent = "b"\nexpect = "deny"', 'goes with "write"'),
        ('shell = "a"\nexpect = "denied"', 'Did you mean "deny"'),
        ('shell = "a"\nexpect = "deny"\nagents = ["claud"]', 'Did you mean "claude_code"'),
    ],
)
def test_a_bad_check_is_refused_by_line(project, check, said):
    project.put("crosshook.toml", f'[[hook]]\ncommand = "true"\n[[check]]\n{check}\n')
    error = project.cli("verify", code=2).err
    assert said in error and "crosshook.toml:" in error


def test_verifying_nothing_is_no_success(project):
    assert "no hook is wired" in project.cli("verify", code=2).err
    project.install("claude_code")
    assert "Nothing was verified" in project.cli("verify", code=1).out
    assert ("WSL" if os.name == "nt" else "not installed") in project.cli("verify", "claude_code", code=1).out
