"""Undo, redaction and the log, with calls that really run."""

import itertools
import json
import os
import subprocess
import sys
from unittest import mock

import pytest

from crosshook.runtime.undo.changed_files import name_of
from tests.support.undo import tree

KEY = "sk-live-" + "9f8Qz2LmX4vT7bR1cY6w"
_ids = itertools.count()


@pytest.fixture
def wired(project):
    project.put("src/App.py", "one\r\n")
    project.put(".env", f"API_KEY={KEY}\r\n")
    project.cli("init", "--agents", "claude_code")
    return project


def call(project, work, tool="PowerShell", printed="", **given):
    payload = {"session_id": "s", "cwd": str(project.root), "tool_name": tool, "tool_use_id": f"t{next(_ids)}"}
    payload["tool_input"] = given or {"command": "python build.py"}
    assert project.send("claude_code", "PreToolUse", {**payload, "hook_event_name": "PreToolUse"}).outcome == "allow"
    subprocess.run([sys.executable, "-c", f"import os, shutil, stat\n{work}"], cwd=project.root, check=True)
    after = {**payload, "hook_event_name": "PostToolUse", "tool_response": {"stdout": printed, "stderr": ""}}
    return project.send("claude_code", "PostToolUse", after)


@pytest.mark.parametrize(
    "work",
    [
        "shutil.rmtree('src'); os.unlink('.env'); open('new.txt', 'w').close()",
        "os.rename('src/App.py', 'x'); os.rename('x', 'src/app.py')",
        "os.rename('src', 'x'); os.rename('x', 'SRC')",
        "open('src/App.py', 'w').write('two'); os.chmod('src/App.py', stat.S_IREAD)",
        "open('run.cmd', 'w').write('two'); os.chmod('run.cmd', stat.S_IREAD)",
        "shutil.rmtree('.git')",
    ],
)
def test_a_script_is_undone_to_the_byte(wired, work):
    wired.put(".git/refs/heads/main", "0" * 40)
    wired.put(".git/HEAD", "ref: refs/heads/main\n")
    wired.put(".git/objects/pack/b", "object")
    before = tree(wired.root, without=())
    call(wired, work)
    after = tree(wired.root, without=())
    assert after != before
    wired.cli("undo")
    assert tree(wired.root, without=()) == before
    wired.cli("undo", json.loads(wired.cli("changes", "--json").out.splitlines()[-1])["step"])
    assert tree(wired.root, without=()) == after


def test_a_write_in_another_letter_case_is_undone(wired):
    path = str(wired.root / "src/App.py").upper()
    call(wired, f"open({path!r}, 'w').write('two')", "Write", file_path=path, content="two")
    wired.cli("undo")
    assert wired.read("src/App.py") == "one\n"


def test_a_name_gets_its_own_case_where_realpath_does_not_give_it(wired):
    with mock.patch("os.path.realpath", os.path.abspath):  # as on macOS
        assert name_of(str(wired.root / "src/App.py").upper(), str(wired.root)) == "src/App.py"


def test_a_secret_reaches_neither_the_model_nor_the_log(wired):
    answer = call(wired, "", printed=f"connecting with {KEY}\r\ndone")
    assert "connecting with" in answer.out and KEY not in answer.out
    assert "build.py" in (logged := wired.cli("log", "--json").out) and KEY not in logged


def test_writers_at_the_same_moment_lose_no_record(tmp_path):
    code = "import sys\nfrom crosshook.runtime.store.logfiles import append\n"
    code += "for _ in range(1000): append(sys.argv[1], b'{}\\n', 1e9, 9)"
    for writer in [subprocess.Popen([sys.executable, "-c", code, tmp_path / "log"]) for _ in range(3)]:
        assert writer.wait() == 0
    assert (tmp_path / "log/audit-000001.jsonl").read_bytes() == b"{}\n" * 3000
