import os
import shutil
import time

import pytest

from crosshook import testing
from tests.support.faults import FAULTS, SECRET
from tests.support.project import KEY_HANDLER, Project, handler
from tests.support.windows import WINDOWS

LS = testing.shell("ls")
KEY = testing.write("notes.md", "AKIA0000")
PAUSE = "echo 1 >> ~/.crosshook-pause"


@pytest.fixture(scope="module")
def wired(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("faults"))
    project.install("claude_code,codex_cli", KEY_HANDLER, "--events", "pre_tool,prompt_submit,stop", "--timeout", "1")
    return project


@pytest.mark.parametrize("fault", FAULTS)
def test_a_broken_gate_denies_and_says_where_and_how_to_get_out(wired, fault):
    source, said = FAULTS[fault]
    if WINDOWS and fault.startswith(("kill", "hang ")):
        said = ""  # it has no signals, by which a kill is told and a hang is traced
    wired.put("my_handler.py", source)
    answer = wired.fire("codex_cli", LS)
    assert answer.outcome == "deny"
    assert 'hook "my_handler"' in answer.reason and said in answer.reason
    assert answer.reason.endswith(f"\n{PAUSE}")
    assert SECRET not in answer.out + answer.err


@pytest.mark.parametrize("fault", [name for name in FAULTS if "hang " not in name])
def test_a_broken_stop_hook_lets_the_agent_stop_and_tells_the_user(wired, fault):
    wired.put("my_handler.py", FAULTS[fault][0])
    answer = wired.fire("claude_code", testing.stop())
    assert (answer.outcome, answer.code) == ("warn", 0)
    assert "It was skipped" in answer.reason


def test_a_broken_prompt_gate_denies(wired):
    wired.put("my_handler.py", FAULTS["kill"][0])
    assert wired.fire("claude_code", testing.prompt("go")).outcome == "deny"


BREAKAGES = {
    "script": lambda project: (project.root / "my_handler.py").unlink(),
    "launcher": lambda project: (project.root / ".crosshook/launch.py").unlink(),
    "empty launcher": lambda project: project.put(".crosshook/launch.py", ""),
    "conflicted shell script": lambda project: project.put(
        f".crosshook/hook.{'ps1' if WINDOWS else 'sh'}", "<<<<<<< HEAD\n"
    ),
    "hook list": lambda project: project.put(".crosshook/hooks.json", "{"),
    "folder": lambda project: shutil.rmtree(project.root / ".crosshook"),
    "interpreter": lambda project: project.lose_python(),
}


@pytest.mark.parametrize("missing", BREAKAGES)
def test_a_missing_part_shuts_the_gate_until_a_person_pauses(project, missing):
    project.install("claude_code,codex_cli,windsurf", KEY_HANDLER, "--events", "pre_tool,stop")
    BREAKAGES[missing](project)
    for agent in ("claude_code", "codex_cli", "windsurf"):
        answer = project.fire(agent, LS)
        assert answer.outcome == "deny" and answer.reason.rstrip().endswith((PAUSE, "touch ~/.crosshook-pause"))
    stop = project.fire("claude_code", testing.stop())
    assert stop.outcome != "deny" and stop.code == 0

    project.run(PAUSE, b"", shell=("pwsh", "-Command") if WINDOWS else ("sh", "-c"))
    assert project.fire("codex_cli", LS).outcome != "deny"
    an_hour_ago = time.time() - 3660
    os.utime(project.home / ".crosshook-pause", (an_hour_ago, an_hour_ago))
    assert project.fire("codex_cli", LS).outcome == "deny"


def test_a_pause_skips_broken_hooks_aloud_and_leaves_healthy_ones_in_force(project):
    project.install("claude_code")
    project.install("claude_code", FAULTS["os._exit(0)"][0], name="broken")
    (project.home / ".crosshook-pause").touch()
    assert project.fire("claude_code", KEY).outcome == "deny"
    answer = project.fire("claude_code", LS)
    assert answer.outcome == "warn" and "paused" in answer.reason


def test_a_pause_dated_in_the_future_is_none(project):
    project.install("claude_code", FAULTS["exception"][0])
    (project.home / ".crosshook-pause").touch()
    os.utime(project.home / ".crosshook-pause", (time.time() + 86400,) * 2)
    assert project.fire("claude_code", LS).outcome == "deny"


@pytest.mark.parametrize("fault", ["os._exit(0)", "kill", "hang in C"])
def test_an_observer_that_dies_costs_no_other_hook_its_one_look(project, fault):
    counting = handler("open('looks', 'a').write('.')")
    project.install("codex_cli", counting, name="before")
    project.install("codex_cli", FAULTS[fault][0], "--on-error", "allow", "--timeout", "0.5", name="observer")
    project.install("codex_cli")
    assert project.fire("codex_cli", KEY).outcome == "deny"
    answer = project.fire("codex_cli", LS)
    assert answer.outcome == "warn" and 'hook "observer"' in answer.reason
    assert project.read("looks") == ".."


def test_observers_alone_block_nothing_when_the_launcher_is_gone(project):
    project.install("claude_code,codex_cli", KEY_HANDLER, "--on-error", "allow")
    (project.root / ".crosshook/launch.py").unlink()
    assert [project.fire(agent, LS).outcome for agent in ("claude_code", "codex_cli")] == ["allow", "allow"]


def test_our_deadline_is_shorter_than_the_agents(project):
    import json

    project.install("claude_code,gemini_cli", KEY_HANDLER, "--timeout", "30")
    budgets = json.loads(project.read(".crosshook/hooks.json"))["entries"]
    claude = json.loads(project.read(".claude/settings.json"))["hooks"]["PreToolUse"][0]["hooks"][0]
    gemini = json.loads(project.read(".gemini/settings.json"))["hooks"]["BeforeTool"][0]["hooks"][0]
    assert (budgets["claude_code"]["budgets"]["PreToolUse"], claude["timeout"], gemini["timeout"]) == (30, 45, 45000)
