import json
from pathlib import Path

import pytest

from crosshook import testing
from tests.support.project import Project, handler

PAYLOADS = Path(__file__).parents[2] / "payloads"
COUNTING = handler("print(event.agent, file=open('calls', 'a'))\nreturn Decision.deny('no')")
GUESTS = {
    "copilot_cli": ("PreToolUse", "PreToolUse.Bash", {"COPILOT_CLI": "1"}),
    "vscode_copilot": ("PreToolUse", "PreToolUse.run_in_terminal", {}),
    "cursor": ("preToolUse", "preToolUse.Shell", {}),
    "devin": ("PreToolUse", "PreToolUse.exec", {"DEVIN_PROJECT_DIR": "."}),
    "grok": ("PreToolUse", "PreToolUse.run_terminal_command.later", {}),
}
CLAUDES = ("claude_code", "PreToolUse")


def calls(project):
    path = project.root / "calls"
    names = path.read_text().split() if path.exists() else []
    path.unlink(missing_ok=True)
    return names


def as_guest(project, guest, entry=None):
    native, sample, env = GUESTS[guest]
    payload = json.loads((PAYLOADS / guest / f"{sample}.json").read_text())
    return project.send(guest, native, payload, entry=entry, env=env).outcome


@pytest.fixture(scope="module")
def everywhere(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("all"))
    project.install("all", COUNTING)
    return project


@pytest.mark.parametrize("guest", GUESTS)
def test_an_agent_that_also_runs_claudes_file_calls_the_handler_once(everywhere, guest):
    assert [as_guest(everywhere, guest, CLAUDES), as_guest(everywhere, guest)] == ["allow", "deny"]
    assert calls(everywhere) == [guest]


def test_with_no_entry_of_its_own_a_guest_is_denied_through_claudes(project):
    project.install("claude_code,cursor", COUNTING)
    (project.root / ".cursor/hooks.json").write_text("{}")
    for guest in GUESTS:
        assert as_guest(project, guest, CLAUDES) == "deny"
    assert calls(project) == list(GUESTS)


def test_claude_started_from_another_agents_shell_is_still_claude(everywhere):
    inherited = {"COPILOT_CLI": "1", "DEVIN_PROJECT_DIR": ".", "GROK_HOOK_EVENT": "x", "CURSOR_VERSION": "1"}
    assert everywhere.fire("claude_code", testing.shell("ls"), env=inherited).outcome == "deny"
    assert calls(everywhere) == ["claude_code"]
