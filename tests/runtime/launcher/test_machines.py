"""Full disks, read-only homes, old Pythons and merges in progress."""

import json
import shutil
import subprocess
import time

import pytest

from crosshook import testing
from tests.support.project import KEY_HANDLER

LS = testing.shell("ls")
KEY = testing.write("notes.md", "AKIA0000")


def test_a_call_on_a_full_disk_leaves_no_lasting_denial(project):
    project.cli("install", "claude_code", "builtin:guard")
    command = project.command("claude_code", "PreToolUse")
    full = project.run(f"ulimit -f 8; {command}", testing.payload_for(LS, "claude_code")[1])
    assert (full.code, full.out) == (0, "")
    assert project.fire("claude_code", LS).outcome == "allow"


def test_a_home_that_cannot_be_written_has_its_cache_in_the_temp_folder(project):
    project.install("claude_code")
    env = {"HOME": str(project.put("../a-file", "")), "TMPDIR": str(project.base), "XDG_CACHE_HOME": ""}
    env["USERPROFILE"] = env["HOME"]
    assert project.fire("claude_code", KEY, env=env).outcome == "deny"
    (start,) = project.base.glob("crosshook-*/[!i]*/start")  # a spawned handler's is `imported-`
    written = start.stat().st_mtime_ns
    assert project.fire("claude_code", LS, env=env).outcome == "allow"
    assert start.stat().st_mtime_ns == written


@pytest.mark.parametrize(("builtin", "call"), [("log", LS), ("tdd", testing.write("a.py", "x"))])
def test_a_built_in_that_cannot_keep_its_state_says_so(project, builtin, call):
    project.cli("install", "claude_code", f"builtin:{builtin}")
    call = testing.write(str(project.root / "a.py"), "x") if builtin == "tdd" else call
    answer = project.fire("claude_code", call, env={"XDG_STATE_HOME": str(project.put("../a-file", ""))})
    assert answer.outcome == "warn"
    assert "cannot keep its state" in answer.reason


def test_a_payload_may_take_the_time_that_the_agent_allows(project):
    project.install("claude_code")
    payload = json.dumps(testing.payload_for(LS, "claude_code")[1]).encode()
    command = ["sh", "-c", project.command("claude_code", "PreToolUse")]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, cwd=project.root, env=project.env, **pipes) as hook:
        hook.stdin.write(payload[:20])
        hook.stdin.flush()
        time.sleep(5.5)
        assert hook.communicate(payload[20:])[0] == b""


@pytest.mark.parametrize(
    ("name", "said"),
    [
        ("hooks.json", "hooks.json has a merge conflict"),
        ("crosshook.py", "a merge conflict"),
        ("runtime-2.txt", "a merge conflict"),
    ],
)
def test_during_a_merge_conflict_a_gate_says_so_and_an_observer_stays_out_of_the_way(project, name, said):
    project.install("claude_code")
    project.install("gemini_cli,codex_cli", KEY_HANDLER, "--on-error", "allow", name="observer")
    lines = project.read(f".crosshook/{name}").splitlines(keepends=True)
    lines[-5:-5] = ["<<<<<<< HEAD\n", "=======\n", ">>>>>>> other\n"]
    project.put(f".crosshook/{name}", "".join(lines))
    answer = project.fire("claude_code", LS)
    assert answer.outcome == "deny"
    assert said in answer.reason
    assert [project.fire(agent, LS).outcome for agent in ("gemini_cli", "codex_cli")] == ["allow", "allow"]


def test_a_runtime_that_a_tool_has_rewritten_is_not_run(project):
    project.install("claude_code")
    part = project.root / ".crosshook/runtime-1.txt"
    part.write_bytes(part.read_bytes().replace(b"aks", b"ask"))
    answer = project.fire("claude_code", LS)
    assert answer.outcome == "deny" and "runtime-1.txt is missing, altered" in answer.reason
    project.cli("sync")
    assert project.fire("claude_code", LS).outcome == "allow"


def test_on_a_branch_from_before_crosshook_the_reason_says_what_to_do(project):
    project.install("claude_code")
    shutil.rmtree(project.root / ".crosshook")
    assert "On a branch without it, restart the agent" in project.fire("claude_code", LS).reason
