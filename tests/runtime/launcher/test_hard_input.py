import json
import subprocess

import pytest

from crosshook import testing
from crosshook.runtime.codec.payload import MAX_BYTES
from tests.support.project import Project

CAP = "ulimit -v 1500000; "


@pytest.fixture(scope="module")
def wired(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("hard"))
    project.install("claude_code")
    return project


def call(tool, arguments):
    payload = {"hook_event_name": "PreToolUse", "cwd": "/p", "permission_mode": "new", "tool_name": tool}
    return json.dumps({**payload, "tool_input": arguments}, indent=1).encode()


def write(text):
    return call("Write", {"file_path": "é.txt", "content": text})


def send(project, data):
    done = project.run(CAP + project.command("claude_code", "PreToolUse"), data)
    return testing.read_reply("claude_code", "PreToolUse", done.out, done.err, done.code)


SPELLINGS = {
    "one BOM": lambda text: b"\xef\xbb\xbf" + write(text),
    "two BOMs": lambda text: b"\xef\xbb\xbf" * 2 + write(text),
    "CRLF": lambda text: write(text).replace(b"\n", b"\r\n") + b"\r\n",
    "UTF-16": lambda text: write(text).decode().encode("utf-16"),
    "not UTF-8": lambda text: write(f"@ {text}").replace(b"@", b"\xff\xfe\xc3"),
    "a lone surrogate": lambda text: write(f"\ud800 {text}"),
    "20 MB of braces": lambda text: write("}" * 20_000_000 + text),
    "20,000 statements": lambda text: call("Bash", {"command": "echo a; " * 20_000 + f"echo {text} > f"}),
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_an_awkward_payload_gets_the_right_answer(wired, spelling):
    assert send(wired, SPELLINGS[spelling]("AKIA0000")).reason == "no AWS keys in files"
    assert send(wired, SPELLINGS[spelling]("harmless")).outcome == "allow"


def test_null_arguments_are_a_call_with_none(wired):
    assert send(wired, call("Bash", None)).outcome == "allow"


UNREADABLE = {
    "empty": lambda: b"",
    "truncated": lambda: write("x")[:-20],
    "a list": lambda: b"[1]",
    "null": lambda: b"null",
    "no tool": lambda: b"{}",
    "nested": lambda: b'{"a":' + b"[" * 200_000 + b"]" * 200_000 + b"}",
    "past the limit": lambda: write("x" * MAX_BYTES),
}


@pytest.mark.parametrize("payload", UNREADABLE)
def test_an_unreadable_payload_keeps_the_gate_shut(wired, payload):
    decision = send(wired, UNREADABLE[payload]())
    assert decision.outcome == "deny" and "payload cannot be read" in decision.reason


@pytest.mark.parametrize("text", ["AKIA", "AKIA" + "x" * 300_000], ids=["small", "large"])
def test_stdin_that_is_never_closed_is_answered(wired, text):
    command = ["sh", "-c", wired.command("claude_code", "PreToolUse")]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, cwd=wired.root, env=wired.env, **pipes) as hook:
        hook.stdin.write(write(text))
        hook.stdin.flush()
        assert b"no AWS keys" in hook.stdout.read()


def test_stdin_is_drained_even_with_no_launcher(project):
    project.install("claude_code")
    (project.root / ".crosshook/hook.sh").unlink()
    command = ["sh", "-c", project.command("claude_code", "PreToolUse")]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, cwd=project.root, env=project.env, **pipes) as hook:
        assert b'"deny"' in hook.stdout.read()
        hook.stdin.write(write("x" * 2_000_000))  # a broken pipe would raise
        hook.stdin.close()
