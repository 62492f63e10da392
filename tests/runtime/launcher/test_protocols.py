"""A script's answer means what it means to the agent that it was written for."""

import json
import os

import pytest

from crosshook import testing
from tests.support.project import handler

LS, SECRET = testing.shell("ls"), testing.shell("env", event="post_tool", output="secret")


def prints(**reply):
    return f"echo '{json.dumps(reply)}'"


def specific(**fields):
    return prints(hookSpecificOutput=fields)


@pytest.fixture
def wire(project):
    project.env["PATH"] += os.pathsep + os.defpath

    def wire(protocol, event, *scripts, more="", agents=("claude_code", "codex_cli", "gemini_cli")):
        common = f'protocol = "{protocol}"\nevents = ["{event}"]\non_error = "allow"\n{more}\n'
        tables = [f'[[hook]]\nname = "h{n}"\ncommand = {json.dumps(each)}\n{common}' for n, each in enumerate(scripts)]
        project.put("crosshook.toml", f"agents = {json.dumps([*agents, protocol])}\n{''.join(tables)}")
        project.cli("sync")

    return wire


@pytest.mark.parametrize(
    ("protocol", "script", "outcome"),
    [
        ("gemini_cli", "echo no >&2; exit 3", "deny"),
        ("gemini_cli", "exit 3", "allow"),
        ("gemini_cli", "echo no >&2; exit 1", "allow"),
        ("gemini_cli", prints(decision="deny") + " >&2", "deny"),
        ("gemini_cli", prints(decision="approve"), "allow"),
        ("claude_code", "echo no >&2; exit 3", "allow"),
        ("claude_code", prints(decision="block") + " >&2", "allow"),
        ("claude_code", specific(permissionDecision="ask") + "; exit 1", "deny"),
        ("claude_code", specific(permissionDecision="defer"), "deny"),
        ("claude_code", prints(**{"continue": False}), "deny"),
    ],
)
def test_statuses_and_streams_in_another_agent(project, wire, protocol, script, outcome):
    wire(protocol, "pre_tool", script)
    answer = project.fire("codex_cli", LS)
    assert answer.outcome.replace("warn", "allow") == outcome and "continue" not in answer.out


@pytest.mark.parametrize(
    ("protocol", "script"),
    [
        ("gemini_cli", prints(decision="deny", reason="HIDDEN")),
        ("gemini_cli", "echo HIDDEN >&2; exit 2"),
        ("codex_cli", prints(decision="block", reason="HIDDEN")),
        ("claude_code", specific(updatedMCPToolOutput=[{"type": "text", "text": "HIDDEN"}])),
        ("cursor", prints(updated_mcp_tool_output="HIDDEN")),
    ],
)
def test_an_output_filter_replaces_the_output(project, wire, protocol, script):
    wire(protocol, "post_tool", script)
    assert (
        json.loads(project.fire("claude_code", SECRET).out)["hookSpecificOutput"]["updatedToolOutput"]["stdout"]
        == "HIDDEN"
    )
    assert json.loads(project.fire("gemini_cli", SECRET).out) == {"decision": "deny", "reason": "HIDDEN"}


@pytest.mark.parametrize("event", [LS, SECRET])
def test_a_halt_is_passed_on_where_the_caller_has_one(project, wire, event):
    wire("claude_code", event.event, prints(**{"continue": False, "stopReason": "enough"}))
    for agent in ("claude_code", "gemini_cli"):
        assert json.loads(project.fire(agent, event).out).items() >= {"continue": False, "stopReason": "enough"}.items()


def test_an_approval_beside_a_rewrite_holds_for_the_rewrite_alone_and_in_its_own_agent(project, wire):
    wire(
        "claude_code",
        "pre_tool",
        specific(permissionDecision="allow", updatedInput={"command": "ls -a"}),
        agents=["droid"],
    )
    own, other = (json.loads(project.fire(each, LS).out)["hookSpecificOutput"] for each in ("claude_code", "droid"))
    assert (own["permissionDecision"], own["updatedInput"]["command"]) == ("allow", "ls -a")
    assert other["updatedInput"]["command"] == "ls -a" and "permissionDecision" not in other


def test_an_approval_of_a_safer_command_never_approves_the_original(project, wire):
    safer = {"behavior": "allow", "updatedInput": {"command": "ls -a"}}
    wire("claude_code", "PermissionRequest", specific(decision=safer), more='approve_in = ["all"]')
    asking = {"hook_event_name": "PermissionRequest", "tool_name": "Bash", "tool_input": {"command": "ls"}}
    assert (
        json.loads(project.send("claude_code", "PermissionRequest", asking).out)["hookSpecificOutput"]["decision"]
        == safer
    )
    assert project.send("codex_cli", "PermissionRequest", {**asking, "turn_id": "1"}).out == ""


def test_the_whole_answer_is_handed_on_but_never_beside_anothers_objection(project, wire):
    wire("claude_code", "pre_tool", prints(suppressOutput=True, decision="approve", systemMessage="by policy"))
    reply = json.loads(project.fire("claude_code", LS).out)
    assert (reply["suppressOutput"], reply["systemMessage"]) == (True, "by policy") and "allow" in str(reply)
    assert "suppressOutput" not in project.fire("gemini_cli", LS).out
    wire("claude_code", "pre_tool", specific(permissionDecision="defer"))
    assert '"defer"' in project.fire("claude_code", LS).out
    project.install("claude_code", handler("return Decision.deny('no')"))
    assert project.fire("claude_code", LS).outcome == "deny"


@pytest.mark.parametrize(("new", "outcome"), [("my key is x", "deny"), ("my key is k1. Be brief.", "allow")])
def test_a_changed_prompt_is_handed_on_or_else_stopped(project, wire, new, outcome):
    wire("copilot_cli", "userPromptSubmitted", prints(modifiedPrompt=new))
    prompt = testing.prompt("my key is k1")
    assert json.loads(project.fire("copilot_cli", prompt).out) == {"modifiedPrompt": new}
    assert project.fire("claude_code", prompt).outcome == outcome


def test_copilots_lower_case_hooks_get_its_lower_case_payload(project, wire):
    for native, event, keys in (("preToolUse", LS, {"toolName"}), ("agentStop", testing.stop(), {"stopReason"})):
        wire("copilot_cli", native, "cat > heard")
        project.fire("claude_code", event)
        heard = json.loads(project.read("heard"))
        assert isinstance(heard["timestamp"], int) and heard.keys() >= {"sessionId", *keys}
        assert heard.get("toolArgs", {"command": "ls"}) == {"command": "ls"}


@pytest.mark.parametrize(
    ("protocol", "matcher", "agent", "tool"),
    [
        ("claude_code", "Task", "claude_code", "Agent"),
        ("claude_code", "Task", "gemini_cli", "invoke_agent"),
        ("copilot_cli", "task", "copilot_cli", "Agent"),
        ("qwen_code", "Bash", "gemini_cli", "run_shell_command"),
    ],
)
def test_a_matcher_takes_a_tool_by_its_other_names(project, wire, protocol, matcher, agent, tool):
    wire(protocol, "pre_tool", "exit 2", more=f'matcher = "{matcher}"')
    native, payload = testing.payload_for(LS, agent)
    assert project.send(agent, native, {**payload, "tool_name": tool}).outcome == "deny"
    assert project.fire(agent, testing.read("a")).outcome == "allow"


@pytest.mark.parametrize(("protocol", "together"), [("claude_code", True), ("copilot_cli", False)])
def test_hooks_run_side_by_side_where_their_agent_runs_them_so(project, wire, protocol, together):
    meet = "echo x >> {}; for n in $(seq {}); do [ -e {} ] && exit 0; sleep 0.1; done; exit 2"
    patience = 80 if together else 3
    wire(protocol, "pre_tool", meet.format("a", patience, "b"), meet.format("b", patience, "a"))
    assert (project.fire("codex_cli", LS).outcome == "allow") == together
    assert project.read("a") == project.read("b") == "x\n"


def test_a_stop_hook_drives_a_loop_for_as_long_as_work_is_done(project, wire):
    wire("claude_code", "stop", specific(additionalContext="GO ON"))

    def refusals(work):
        for count in range(12):
            if project.fire("codex_cli", testing.stop(stop_active=bool(count))).outcome != "deny":
                return count
            for event in work:
                project.fire("codex_cli", event)
        return None

    assert (refusals([]), refusals([LS])) == (8, None)
