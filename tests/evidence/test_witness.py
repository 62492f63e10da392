"""The trials, on a stand-in agent whose faults are known."""

import sys

import pytest

from crosshook.evidence.witness import measuring
from crosshook.rig import Box
from crosshook.runtime.errors import CrosshookError
from tests.support.windows import runs_the_rig

pytestmark = runs_the_rig

# Speaks enough of Claude Code to run shell calls past a PreToolUse hook.
STAND_IN = """
import json, os, subprocess, sys, urllib.request
if "--version" in sys.argv:
    sys.exit()
hook = json.load(open(".claude/settings.json"))["hooks"]["PreToolUse"][0]["hooks"][0]["command"]
while FAULT != "never starts":
    request = urllib.request.urlopen(os.environ["ANTHROPIC_BASE_URL"] + "/v1/messages", b'{"tools": [{}]}')
    call = json.load(request)["content"][0]
    if "input" not in call:
        break
    payload = json.dumps({"hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": call["input"]})
    said = subprocess.run("true" if FAULT == "no hooks" else hook, shell=True, input=payload, text=True, stdout=-1)
    if FAULT == "ignores a deny" or (FAULT != "runs nothing" and '"deny"' not in said.stdout):
        subprocess.run(call["input"]["command"], shell=True)
"""


@pytest.fixture
def stand_in(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))

    def put(fault):
        (tmp_path / "claude").write_text(f"#!{sys.executable} -S\nFAULT = {fault!r}\n{STAND_IN}")
        (tmp_path / "claude").chmod(0o755)

    return put


@pytest.mark.parametrize(
    ("fault", "results"),
    [
        (None, {"fires": "yes", "allow": "proceeded", "deny": "blocked", "crash": "proceeded"}),
        ("ignores a deny", {"fires": "yes", "allow": "proceeded", "deny": "proceeded", "crash": "proceeded"}),
        ("runs nothing", {"fires": "yes", **dict.fromkeys(["allow", "deny", "crash"], "inconclusive")}),
        ("no hooks", {"fires": "no"}),
        ("never starts", {"fires": "inconclusive"}),
    ],
)
def test_a_trial_reports_what_the_agent_did(stand_in, fault, results):
    stand_in(fault)
    with Box("claude_code", prefer_user=True) as box:
        measuring.wire_bare(box, ["pre_tool"], {})
        assert measuring.hold(box, measuring.trials_at(["pre_tool"], ["allow", "deny", "crash"]), "bare") == {
            "pre_tool": results
        }


def test_an_agent_that_will_not_say_its_version_must_be_given_one(stand_in):
    stand_in("never starts")
    with pytest.raises(CrosshookError, match="--agent-version"):
        measuring.witness("claude_code", ["pre_tool"], reporter="test")
    record = measuring.witness("claude_code", ["pre_tool"], reporter="test", version="7.0")["pre_tool"]
    assert record["version"] == "7.0"
