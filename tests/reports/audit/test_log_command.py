import csv
import io
import json
import subprocess
import sys

import pytest

from crosshook.runtime.store import logfiles
from tests.support.audit import store


@pytest.mark.parametrize(
    ("flags", "numbers"),
    [
        ([], [1, 2, 3]),
        (["--agent", "goose"], [2]),
        (["--session", "abc"], [1]),
        (["--outcome", "deny,ask"], [2, 3]),
        (["--tool", "bash"], [1]),
        (["--tool", "edit"], [3]),
        (["--since", "2026-06-01"], [3]),
        (["--since", "1h"], [3]),
        (["--limit", "1"], [3]),
    ],
)
def test_filters(project, flags, numbers):
    store(
        project,
        {"n": 1, "session": "abcdef", "tool": "Bash"},
        {"n": 2, "agent": "goose", "outcome": "deny"},
        {"n": 3, "outcome": "escalate", "kind": "edit", "time": "2999-01-01T00:00:00.000Z"},
    )
    assert [json.loads(line)["n"] for line in project.cli("log", "--json", *flags).out.splitlines()] == numbers


def test_a_torn_line_is_skipped_and_counted_and_costs_no_other(project):
    store(project, b'{"v": 1, "ti', {"command": "after"}, b"[]\n", {"hooks": 3})
    done = project.cli("log")
    assert "after" in done.out and done.err == "Skipped 3 torn lines.\n"


def test_escapes_are_shown_and_a_formula_stays_text(project):
    store(
        project,
        {"command": "=cmd|' /C calc'!A0", "session": 'a "b",\nc', "reason": "\x1b[2Jgone\r\u202e", "tool": "@x\x9b"},
    )
    assert "\\x1b[2Jgone\\r\\u202e" in project.cli("log").out
    out = project.cli("log", "--csv").out
    (row,) = csv.DictReader(io.StringIO(out))
    assert row["session"] == 'a "b",\nc'
    assert (row["command"], row["tool"]) == ("'=cmd|' /C calc'!A0", "'@x\\x9b") and "\x1b" not in out


def test_the_table_shows_the_last_hundred_and_json_shows_all(project):
    with project.entered():
        logfiles.append(logfiles.log_folder(str(project.root)), b'{"v": 1}\n' * 150, 1e6, 2)
    table = project.cli("log")
    assert len(table.out.splitlines()) == 101 and "last 100 of 150" in table.err
    assert len(project.cli("log", "--json").out.splitlines()) == 150


def test_follow_goes_on_across_a_rotation(project):
    store(project, {"n": 0})
    command = [sys.executable, "-m", "crosshook", "log", "--follow", "--json"]
    with subprocess.Popen(command, cwd=project.root, env=project.env, stdout=subprocess.PIPE) as follower:
        try:
            for number in range(1, 4):
                assert json.loads(follower.stdout.readline())["n"] == number - 1
                store(project, {"n": number, "command": "x" * 400})
        finally:
            follower.kill()


def test_bad_input_is_named(project):
    assert "no audit log yet" in project.cli("log").err
    assert "is no time" in project.cli("log", "--since", "yesterdayish", code=2).err
    store(project, {"v": 2})
    assert "upgrade crosshook" in project.cli("log", code=2).err


def test_an_event_that_is_no_call_keeps_to_the_columns(project):
    store(project, {"event": "session_start"}, {"tool": "Bash", "command": "ls"})
    heading, start, call = project.cli("log").out.splitlines()
    assert (start[heading.index("what") :], call[heading.index("what") :]) == ("session_start", "ls")
