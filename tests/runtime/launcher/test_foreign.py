"""A hook that was written for one agent works in every other, unchanged."""

import json
import os

import pytest

from crosshook import testing
from tests.support.native_hooks import install_arguments
from tests.support.project import handler

SOME = ("claude_code", "codex_cli", "cursor", "gemini_cli", "copilot_cli", "opencode", "windsurf")
PATCH = "*** Begin Patch\n*** Add File: a\n+x\n*** Update File: b\n@@\n-x\n+y\n*** Delete File: c\n*** End Patch"


@pytest.fixture
def wire(project):
    project.env["PATH"] += os.pathsep + os.defpath

    def wire(name, *more, agents=SOME, code=0):
        return project.cli("install", ",".join(agents), *install_arguments(project.root, name), *more, code=code)

    return wire


def outcomes(project, event, agents=SOME):
    return {project.fire(agent, event).outcome for agent in agents}


@pytest.mark.parametrize(
    "name", ["exit_2.sh", "json_decision.py", "cursor_shell.py", "gemini_shell.py", "copilot_camel.py"]
)
def test_a_shell_hook_blocks_whoever_calls_and_its_allow_is_no_approval(project, wire, name):
    wire(name)
    assert outcomes(project, testing.shell('echo forbidden "x"')) == {"deny"}
    assert outcomes(project, testing.shell("ls")) == {"allow"}
    assert outcomes(project, testing.read("notes"), SOME[:3]) == {"allow"}


@pytest.mark.parametrize("name", ["one_file.py", "codex_patch.py"])
def test_a_hook_for_writes_hears_of_a_tool_a_patch_and_a_heredoc(project, wire, name):
    wire(name)
    path = str(project.root / "forbidden")
    for event in (testing.write(path, "x"), testing.edit(path, "a", "b"), testing.shell("cat > forbidden <<E\nx\nE")):
        assert outcomes(project, event, SOME[:4]) == {"deny"}
    assert outcomes(project, testing.shell("cat forbidden > other"), SOME[:2]) == {"allow"}


def test_a_patch_is_one_call_for_each_file(project, wire):
    wire("track_edits.py")
    payload = {"cwd": str(project.root), "turn_id": "1", "tool_name": "apply_patch", "tool_input": {"command": PATCH}}
    assert project.send("codex_cli", "PostToolUse", payload).outcome == "allow"
    assert project.read("edited").replace(f"{project.root.as_posix()}/", "") == "Write a\nEdit b\nEdit c\n"


@pytest.mark.parametrize("name", ["json_decision.py", "cursor_shell.py"])
def test_an_ask_asks_where_it_can(project, wire, name):
    wire(name)
    event = testing.shell("echo doubtful")
    assert [project.fire(agent, event).outcome for agent in ("claude_code", "codex_cli")] == ["escalate", "deny"]


def test_a_rewrite_is_put_in_the_callers_own_words(project, wire):
    wire("rewrite.py")
    for agent in ("claude_code", "gemini_cli", "opencode"):
        assert project.fire(agent, testing.shell("echo original")).decision.updated_input["command"] == "echo rewritten"
    assert project.fire("windsurf", testing.shell("echo original")).outcome == "deny"


@pytest.mark.parametrize("name", ["keep_going.py", "cursor_stop.py"])
def test_a_stop_hook_keeps_the_agent_working_once(project, wire, name):
    wire(name)
    for agent in ("claude_code", "cursor", "gemini_cli"):
        assert project.fire(agent, testing.stop()).reason == "KEEP-GOING"
        assert project.fire(agent, testing.stop(stop_active=True)).outcome == "allow"


def test_context_arrives_and_the_callers_variables_do_not_mislead_the_script(project, wire):
    wire("context.sh")
    started = {"hook_event_name": "SessionStart", "timestamp": "0", "source": "startup"}
    answer = project.send("copilot_cli", "SessionStart", started, env={"COPILOT_CLI": "1"})
    assert answer.decision.context == "HOUSE-RULES"
    assert project.send("claude_code", "SessionStart", {"source": "resume"}).out == ""


ANSWERS = {
    "true": ("allow", ""),
    "echo just chatter": ("allow", ""),
    "echo why >&2; exit 2": ("deny", "why"),
    "exit 1": ("deny", "exited with status 1"),
    "echo '{\"decision\": '": ("deny", "not valid JSON"),
    """echo '{"decision": "block", "reason": "old form"}'""": ("deny", "old form"),
    """echo '{"continue": false, "stopReason": "halt"}'""": ("deny", "halt"),
    """echo '{"systemMessage": "note"}'""": ("warn", "note"),
    """echo '{"hookSpecificOutput": {"permissionDecision": "allow"}}'""": ("vouch", ""),
}


def test_exit_codes_silence_and_json_mean_what_they_mean_there(project):
    project.cli("install", "claude_code", "sh gate.sh", "--protocol", "claude_code")
    for script, (outcome, said) in ANSWERS.items():
        project.put("gate.sh", script)
        answer = project.fire("claude_code", testing.shell("ls"))
        assert (answer.outcome, said in answer.reason) == (outcome, True), script


def test_an_approval_stays_with_its_own_agent_until_it_is_widened(project):
    project.put("yes.sh", """echo '{"hookSpecificOutput": {"permissionDecision": "allow"}}'""")
    project.cli("install", "claude_code,copilot_cli", "sh yes.sh", "--protocol", "claude_code")
    assert project.fire("copilot_cli", testing.shell("ls")).outcome == "allow"
    project.put("crosshook.toml", project.read("crosshook.toml") + 'approve_in = ["all"]\n')
    project.cli("sync")
    assert project.fire("copilot_cli", testing.shell("ls")).outcome == "vouch"


def test_its_own_agent_gives_the_script_the_payload_as_it_came_in_the_calls_folder(project):
    project.put("keep.py", "import os, sys\nopen('kept', 'w').write(sys.stdin.read())")
    project.cli("install", "claude_code", 'python3 "$CLAUDE_PROJECT_DIR/keep.py"', "--protocol", "claude_code")
    (project.root / "sub").mkdir()
    payload = {"cwd": str(project.root / "sub"), "tool_name": "Agent", "tool_input": {"a": 1}, "effort": "high"}
    project.send("claude_code", "PreToolUse", payload)
    assert json.loads(project.read("sub/kept")) == payload


@pytest.mark.parametrize(
    ("name", "protocol"),
    [
        ("one_file.py", "claude_code"),
        ("exit_2.sh", "claude_code"),
        ("cursor_shell.py", "cursor"),
        ("cursor_stop.py", "cursor"),
        ("gemini_shell.py", "gemini_cli"),
        ("copilot_camel.py", "copilot_cli"),
    ],
)
def test_install_says_which_protocol_a_script_needs_and_writes_nothing(project, name, protocol):
    command = install_arguments(project.root, name)[0]
    for more in ([], ["--on-error", "allow"]):
        assert f"Add --protocol {protocol}" in project.cli("install", "all", command, *more, code=2).err
    assert not (project.root / "crosshook.toml").exists()


def test_a_protocol_that_the_script_shows_no_sign_of_is_refused(project):
    command = install_arguments(project.root, "cursor_shell.py")[0]
    assert "--protocol cursor" in project.cli("install", "all", command, "--protocol", "claude_code", code=2).err


def test_a_need_for_claudes_transcript_is_named(project):
    project.put("t.py", "import json, sys\nopen(json.load(sys.stdin)['transcript_path'])")
    out = project.cli("install", "codex_cli", "python3 t.py", "--protocol", "claude_code", "--events", "Stop").out
    assert "reads Claude Code's transcript" in out


@pytest.mark.parametrize(
    "flags", [["--matcher", "("], ["--protocol", "zed"], ["--protocol", "cursor", "--events", "x"]]
)
def test_a_bad_matcher_protocol_or_event_is_refused(project, flags):
    project.cli("install", "claude_code", "a.sh", *flags, code=2)


def test_paths_limit_a_hook_to_calls_that_touch_them_or_run_there(project):
    project.install("claude_code", handler("return Decision.deny('no')"), "--paths", "packages/api/**")
    (project.root / "packages/api").mkdir(parents=True)
    heard = [testing.write(str(project.root / "packages/api/a"), "x"), testing.shell("cd packages/api && ls")]
    assert [project.fire("claude_code", event).outcome for event in heard] == ["deny", "deny"]
    assert project.fire("claude_code", testing.shell("ls"), cwd="packages/api").outcome == "deny"
    assert project.fire("claude_code", testing.shell("echo packages/api/a")).outcome == "allow"
