"""`log` gives a call one row: its verdict, whether it ran, how it ended and what it changed."""

import csv
import io
import json
import subprocess
import sys

import pytest

from crosshook.reports.audit import calls
from tests.support.audit import store
from tests.support.undo import Desk

SHELL = {"session": "s", "tool": "Bash", "kind": "shell"}
AFTER, FAILURE = {**SHELL, "event": "post_tool"}, {**SHELL, "event": "tool_failure"}


def rows(project, *flags):
    """From the outcome on."""
    return [" ".join(line.split()[4:]) for line in project.cli("log", *flags).out.splitlines()[1:]]


def test_real_calls_are_one_row_each_and_json_keeps_their_records(project):
    desk = Desk(project)
    desk.call("touch a b")
    failing, _ = desk.begin("false")
    desk.send("PostToolUseFailure", **failing, error="Exit code 3")
    desk.begin("git push --force origin main")
    made, failed, denied = rows(project)
    assert (made, failed) == ("allow ok 2 Bash touch a b", "allow exit 3 0 Bash false")
    assert denied.startswith("deny not run - Bash git push --force origin main # crosshook guard")
    records = [json.loads(line) for line in project.cli("log", "--json").out.splitlines()]
    assert [record.get("exit_code") for record in records] == [None, 0, None, 3, None]
    assert records[1]["changed_paths"] == [str(project.root / name) for name in "ab"]


@pytest.mark.parametrize(
    ("records", "results"),
    [
        ([{**SHELL, "outcome": "escalate"}], ["waiting"]),
        ([{**SHELL, "outcome": "escalate"}, {"session": "s", "event": "stop"}], ["not run", None]),
        ([{**SHELL, "outcome": "escalate"}, {"session": "other", "event": "stop"}], ["waiting", None]),
        ([{**SHELL, "outcome": "escalate"}, {**AFTER, "exit_code": 0}], ["ok"]),
        ([SHELL], ["unknown"]),
        ([SHELL, AFTER], ["ran"]),
        ([SHELL, FAILURE], ["failed"]),
        ([{**SHELL, "outcome": "deny"}, FAILURE], ["not run"]),
        ([{**SHELL, "call": "1"}, {**SHELL, "call": "2"}, {**FAILURE, "call": "1"}], ["failed", "unknown"]),
        ([{**SHELL, "command": "a"}, {**SHELL, "command": "b"}, {**FAILURE, "command": "a"}], ["failed", "unknown"]),
        ([SHELL, {**SHELL, "outcome": "deny"}, AFTER], ["ran", "not run"]),
        ([{**SHELL, "command": "npm i", "outcome": "transform"}, {**AFTER, "command": "pnpm i"}], ["ran"]),
        ([{**SHELL, "call": "1"}, {**AFTER, "call": "1", "session": "other"}], ["unknown", "ran"]),
        ([{**SHELL, "call": "1"}, {**FAILURE, "call": "1"}, {**AFTER, "call": "1"}], ["failed"]),
    ],
)
def test_an_end_goes_to_its_own_call(records, results):
    whole = ({"event": "pre_tool", "outcome": "allow", **record} for record in records)
    assert [call.result for call in calls.Calls().of(whole)] == results


def test_an_end_that_comes_after_its_row_was_printed_is_not_lost(monkeypatch):
    monkeypatch.setattr(calls, "_HELD_BACK", 2)
    records = [*({**SHELL, "event": "pre_tool", "outcome": "allow", "call": str(n)} for n in range(4))]
    shown = [(call.first["call"], call.result) for call in calls.Calls().of([*records, {**FAILURE, "call": "0"}])]
    assert shown[0] == ("0", "unknown") and shown[-1] == ("0", "failed")


def test_a_filter_on_either_record_picks_the_whole_call(project):
    lint = {"outcome": "deny", "reason": "lint", "call": "2", "exit_code": 0}
    store(project, {**SHELL, "call": "1"}, {**FAILURE, "call": "1"}, {**SHELL, "call": "2"}, {**AFTER, **lint})
    assert rows(project, "--event", "tool_failure") == ["allow failed - Bash"]
    assert rows(project, "--outcome", "deny") == ["allow ok - Bash # afterwards: lint"]


def test_follow_prints_a_call_with_its_end(project):
    store(project, {**SHELL, "call": "1"}, {**FAILURE, "call": "1"})
    command = [sys.executable, "-m", "crosshook", "log", "--follow"]
    with subprocess.Popen(command, cwd=project.root, env=project.env, stdout=subprocess.PIPE, text=True) as follower:
        try:
            assert "result" in follower.stdout.readline() and "failed" in follower.stdout.readline()
            store(project, {**SHELL, "call": "2", "outcome": "escalate"})
            assert "waiting" in follower.stdout.readline()
            store(project, {**AFTER, "call": "2", "exit_code": 7})
            assert "exit 7" in follower.stdout.readline()
        finally:
            follower.kill()


def test_the_csv_names_the_rule_that_decided_and_where(project):
    asks = {"name": "rules", "outcome": "escalate", "evidence": {"rules": ["asks"]}}
    denies = {
        "name": "guard",
        "outcome": "deny",
        "reason": "[z.hard] [a.mild]",
        "evidence": {"rules": ["a.mild", "z.hard"]},
    }
    where = {"user": "=dev", "host": "h", "repo": "r", "branch": "b", "release": "1", "agent_version": "2"}
    packs = {"acme": {"rev": "v2", "commit": "0123456789ab"}}
    store(project, {"outcome": "deny", "hooks": [asks, denies], "packs": packs, **where}, {**AFTER, "exit_code": 0})
    stop, end = csv.DictReader(io.StringIO(project.cli("log", "--csv").out))
    assert {key: stop[key] for key in where} == {**where, "user": "'=dev"}
    assert (stop["rule"], stop["packs"], end["rule"], end["exit_code"]) == ("z.hard", "acme@v2 (0123456)", "", "0")
