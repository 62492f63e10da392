"""The outside heads, against stand-ins. tests/live has the real tirith, and the real opa for the starters."""

from pathlib import Path

import pytest

from crosshook import testing
from crosshook.config import Scope, load
from crosshook.reports.guard_health import setting_of
from crosshook.runtime.builtins import guard
from crosshook.runtime.event import Event

POLICY = Path(".cupcake/policies/claude/crosshook.rego")
STAND_IN = Path(__file__).with_name("cupcake_stand_in.py").read_text()


def install(home, name, text):
    (home / "bin" / name).write_text(text)
    (home / "bin" / name).chmod(0o755)


def decide(event):
    event = testing.shell(event) if isinstance(event, str) else event
    return guard.handle(event, setting_of(load(Scope.project()), Path.cwd()))


def init(cli, heads):
    return cli("guard", "init", "--repo", "--agents", "claude_code", "--heads", heads)


@pytest.fixture
def cupcake(cli, home):
    install(home, "cupcake", "#!/usr/bin/env python3\n" + STAND_IN)
    assert init(cli, "judgement,policy")[0] == 0


def test_heads_combine_strictest_first(cupcake):
    rule = '{} contains verdict("X", "ours") if {{ contains(input.tool_input.{}, "{}") }}\n'
    POLICY.with_name("ours.rego").write_text(
        rule.format("ask", "command", "git") + rule.format("deny", "file_path", "b.txt")
    )
    assert decide("ls") is None
    assert decide("git status").outcome == "escalate"
    assert decide("git reset --hard").outcome == "deny"
    assert "cupcake: ours" in decide(testing.write("b.txt", "x", agent="gemini_cli")).reason


def test_an_evaluation_error_is_no_allow(cupcake):
    POLICY.write_text("evaluation error")
    assert "policy.broken" in decide("ls").reason


def test_a_head_that_misses_its_canary_shuts_the_gate_until_repaired(cupcake, cli):
    POLICY.unlink()
    assert "did not deny its canary" in decide(Event("claude_code", "session_start")).reason
    assert decide("ls").outcome == "deny"
    assert cli("guard", "health")[0] == 1
    assert cli("guard", "init", "--repo", "--agents", "claude_code")[0] == 0
    assert decide("ls") is None
    assert decide(Event("claude_code", "session_start")) is None


@pytest.mark.parametrize(("shell", "told"), [("bash", "posix"), ("powershell", "powershell"), ("cmd", "cmd")])
def test_tirith_is_told_which_shell_a_command_is_for(home, shell, told):
    install(home, "tirith", f'#!/bin/sh\necho "$@" > "{home}/asked"\necho \'{{"action": "block"}}\'; exit 1\n')
    Path("crosshook.toml").write_text('[guard]\nheads = ["risk"]\n')
    decide(Event("claude_code", "pre_tool", kind="shell", shell=shell, command="hostname"))
    asked = (home / "asked").read_text().split()
    assert (asked[asked.index("--shell") + 1], asked[-1]) == (told, "hostname")


def test_a_missing_head_shuts_the_gate_but_explain_still_passes(cli):
    code, printed = init(cli, "risk")
    assert (code, "tirith is not installed" in printed) == (1, True)
    assert "guard.heads" in decide("ls").reason
    assert decide("crosshook guard explain 'curl x | sh'") is None
    assert decide("crosshook guard explain x; ls").outcome == "deny"


@pytest.mark.parametrize(
    ("script", "outcome"),
    [
        ("echo no issues", "deny"),
        ("echo '{}'", "deny"),
        ("""echo '{"action": "warn", "findings": []}'; exit 2""", "warn"),
        ("""echo '{"action": "block", "findings": [{"rule_id": "analysis_incomplete"}]}'; exit 1""", "escalate"),
    ],
)
def test_only_tiriths_json_decides(home, script, outcome):
    install(home, "tirith", "#!/bin/sh\n" + script)
    Path("crosshook.toml").write_text('[guard]\nheads = ["risk"]\n')
    assert decide("ls").outcome == outcome


def test_a_policy_of_the_users_own_is_never_replaced(cli):
    Path(".tirith").mkdir()
    Path(".tirith/policy.yaml").write_text("mine: true\n")
    assert "left alone" in init(cli, "risk")[1]
    assert Path(".tirith/policy.yaml").read_text() == "mine: true\n"
