"""A matcher holds in the agents that spell their tools otherwise."""

import pytest

from crosshook import Event, testing
from crosshook.adapters.registry import every_agent
from tests.support.project import handler

DENIES = handler("return Decision.deny('matched')")
CALLS = {
    "write": testing.write("a", "x"),
    "edit": testing.edit("a", "x", "y"),
    "shell": testing.shell("ls"),
    "read": testing.read("a"),
    "mcp": Event("crosshook", "pre_tool", kind="mcp", mcp_server="github", mcp_tool="delete_repo", input={}),
}
AGENTS = [each.id for each in every_agent() if each.has_hooks and not each.home_only]


def heard(project, agent):
    possible = {kind: event for kind, event in CALLS.items() if testing.payload_for(event, agent)}
    return {kind for kind, event in possible.items() if project.fire(agent, event).outcome == "deny"}, set(possible)


def test_the_manuals_matcher_holds_in_every_agent(project):
    project.install("all", DENIES, "--matcher", "Write|Edit")
    for agent in AGENTS:
        denied, possible = heard(project, agent)
        assert denied == possible & {"write", "edit"}, agent


@pytest.mark.parametrize(
    ("matcher", "kinds"),
    [
        ("Bash", {"shell"}),
        ("run_shell_command|read_file", {"shell", "read"}),
        ("^(Read|NotebookEdit)$", {"read"}),
        ("mcp__github__.*", {"mcp"}),
        ("mcp__gitlab__delete_issue", set()),
    ],
)
def test_any_agents_spelling_will_do_and_a_rare_tool_stands_for_no_other(project, matcher, kinds):
    project.install("all", DENIES, "--matcher", matcher)
    for agent in ("claude_code", "gemini_cli", "droid", "cursor"):
        denied, possible = heard(project, agent)
        assert denied == possible & kinds, agent


def test_in_its_own_agent_a_matcher_takes_no_more_than_it_did(project):
    project.install("claude_code,droid", DENIES, "--matcher", "Edit")
    notebook = {"hook_event_name": "PreToolUse", "tool_name": "NotebookEdit", "tool_input": {"notebook_path": "a"}}
    assert project.send("claude_code", "PreToolUse", notebook).outcome == "allow"


def test_another_spelling_earns_no_approval(project):
    project.install("claude_code", handler("return Decision.approve()"), "--matcher", "run_shell_command|Read")
    assert [project.fire("claude_code", CALLS[kind]).outcome for kind in ("shell", "read")] == ["allow", "vouch"]


def test_an_alias_in_one_agent_widens_the_matcher_in_no_other(project):
    project.install("claude_code,gemini_cli,codex_cli", DENIES, "--matcher", "Write")
    assert [heard(project, agent)[0] for agent in ("claude_code", "gemini_cli")] == [{"write"}] * 2
    assert "write" in heard(project, "codex_cli")[0]
