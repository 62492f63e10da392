import json
from pathlib import Path

import pytest

from tests.support.faults import FAULTS, SECRET
from tests.support.project import handler
from tests.support.releases import unpack

PAYLOADS = Path(__file__).parents[1] / "payloads"


def test_try_shows_each_agents_answer_and_executes_nothing(project):
    project.install("codex_cli,gemini_cli")
    rows = project.cli("try", "--shell", "echo AKIA > made", "--expect", "deny").out.splitlines()[1:]
    assert rows == ["codex_cli, gemini_cli  deny     no AWS keys in files"]
    project.cli("try", "--shell", "echo hi > made", "--expect", "deny", code=1)
    assert not (project.root / "made").exists()


def test_try_runs_what_is_on_disk_not_what_should_be(project):
    project.install("claude_code,codex_cli")
    project.put(".codex/hooks.json", project.read(".codex/hooks.json").replace("set ", "exit 0; set "))
    assert "not so on: codex_cli" in project.cli("try", "--write", "a", "AKIA", "--expect", "deny", code=1).out


def test_a_broken_handler_shows_its_traceback_and_meets_no_expectation(project):
    project.install("claude_code", FAULTS["exception"][0])
    assert f"KeyError: '{SECRET}'" in project.cli("try", "--read", "a", "--expect", "deny", code=1).out


def test_an_outcome_is_met_by_what_it_degrades_to(project):
    project.install("claude_code,codex_cli", handler("return Decision.ask('sure?')"))
    answers = json.loads(project.cli("try", "--shell", "ls", "--expect", "ask", "--json").out)
    assert [answer["outcome"] for answer in answers] == ["escalate", "deny"]


def test_a_payload_is_said_again_in_the_other_dialects(project):
    project.install("cursor,goose", handler("return Decision.deny(event.command)"))
    out = project.cli("try", "--payload", PAYLOADS / "cursor/beforeShellExecution.json", "--json").out
    assert [(answer["agent"], answer["reason"]) for answer in json.loads(out)][1] == ("goose", "pytest -q")


def test_wiring_that_0_1_0_wrote_is_tried_after_the_sync_that_is_asked_for(project):
    assert "Run: crosshook sync" in unpack(project).cli("try", "--shell", "ls", code=2).err
    assert "cannot be tried" in project.cli("doctor", code=1).out
    project.cli("sync", code=1)
    answers = json.loads(project.cli("try", "--shell", "touch forbidden", "--json").out)
    assert {"gemini_cli", "claude_code"} <= {each["agent"] for each in answers}
    assert {each["outcome"] for each in answers} == {"deny"}


def test_an_allow_with_a_reason_is_still_an_allow(project):
    project.put("why.py", "from crosshook import Decision, run\nrun(lambda event: Decision.allow('it only reads'))\n")
    project.cli("install", "claude_code,codex_cli", "python3 why.py")
    rows = project.cli("try", "--shell", "ls", "--expect", "allow").out.splitlines()[1:]
    assert rows == ["claude_code, codex_cli  allow    it only reads"]
    project.put("why.py", project.read("why.py").replace("allow", "warn"))
    assert "not so on" in project.cli("try", "--shell", "ls", "--expect", "allow", code=1).out


@pytest.mark.parametrize(
    "event", [("--write", "a", "b", "--after"), ("--shell", "ls"), ("--prompt", "hi"), ("--stop",)]
)
def test_an_allow_that_carries_context_is_an_allow_on_every_agent(project, event):
    events = ("--events", "pre_tool", "post_tool", "prompt_submit", "stop")
    project.install("all", handler("return Decision.allow(context='a note')"), *events)
    assert {each["outcome"] for each in json.loads(project.cli("try", *event, "--json").out)} == {"allow"}


def test_feedback_after_a_tool_is_still_a_deny_where_it_travels_as_context(project):
    project.install("cursor,droid", handler("return Decision.deny('mend it')"), "--events", "post_tool")
    project.cli("try", "--write", "a", "b", "--after", "--expect", "deny")
