import json
import time
from pathlib import Path
from unittest import mock

import pytest

from crosshook import Decision, testing
from crosshook.runtime.effects import following
from crosshook.runtime.engine.circumstances import LiveCircumstances
from crosshook.runtime.engine.deciding import decide
from crosshook.runtime.engine.hooklist import HookList
from crosshook.runtime.engine.trace import HookRun
from crosshook.runtime.launcher.runner import Runner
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


def test_a_command_is_followed_once_for_all_that_judge_it(project):
    project.put("last.py", handler("pass"))
    project.put("web/crosshook.toml", '[[rule]]\nshell = "make *"')
    builtins = "".join(f'[[hook]]\ncommand = "builtin:{name}"\n' for name in ("guard", "permissions", "tdd"))
    project.put(
        "crosshook.toml",
        f"""agents = ["claude_code"]
folders = ["web"]
{builtins}[[hook]]
command = "python3 last.py"
paths = ["web/**"]
[permissions]
rules = ["deny:shell:curl *"]
[[rule]]
shell = "npm *"
""",
    )
    project.cli("sync")
    native, payload = testing.payload_for(testing.shell("cd web && ls crosshook", cwd=str(project.root)), "claude_code")
    with project.entered(), mock.patch.object(following, "walk", wraps=following.walk) as walked:
        hooks = HookList(str(project.root / ".crosshook"), "hooks")
        call = hooks.call("claude_code", native, payload)
        due = hooks.due("claude_code", call, readable=True)

        def run(hook, call):
            return Runner(hooks).run(hook, call) if "builtin" in hook else HookRun(hook["name"], Decision.allow(), None)

        trace = decide(call, due, run, LiveCircumstances(hooks, time.monotonic() + 60, trial=True))
    assert (len(trace.runs), trace.decision.outcome, walked.call_count) == (6, "allow", 1)
