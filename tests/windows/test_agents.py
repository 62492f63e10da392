"""The agents' real Windows builds, which scripts/windows-setup installs, on the scripted model."""

import ctypes
import json
import os
import socket
import subprocess

import pytest

from crosshook.rig import load_recipe
from crosshook.rig.model import Model
from crosshook.rig.script import ScriptedCall
from crosshook.runtime import grades
from tests.support.project import handler

KEY = "sk-live-" + "9f8Qz2LmX4vT7bR1cY6w"
PROGRAMS = {"claude_code": "C:\\claude\\claude.exe", "gemini_cli": "C:\\gemini\\bundle\\gemini.js"}
TOOLS = {"claude_code": ("Write", "Read"), "gemini_cli": ("write_file", "read_file")}
RULE = '\n[[rule]]\nwrite = "frozen/**"\n'

pytestmark = pytest.mark.parametrize("agent", PROGRAMS)


@pytest.fixture
def run(project, agent):
    """Gives all that reached the model."""
    if not os.path.exists(PROGRAMS[agent]):
        pytest.skip("the agents' Windows builds are run through scripts/wine")

    def session(*steps):
        listener = socket.create_server(("127.0.0.1", 0))
        argv, env = _start(project, agent, f"http://127.0.0.1:{listener.getsockname()[1]}")
        with Model(listener, steps) as model, open(project.base / "output", "wb") as output:
            streams = {"stdin": subprocess.DEVNULL, "stdout": output, "stderr": output}
            subprocess.run(argv, cwd=project.root, env=project.env | env, timeout=300, **streams)
        assert not model.steps, project.read("../output")
        return "\n".join(request.text for request in model.requests)

    return session


def _start(project, agent, url):
    if agent == "claude_code":
        argv = [PROGRAMS[agent], "-p", "go", "--permission-mode", "manual", "--allowedTools=Write,Read"]
        quiet = {"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1"}
        return argv, {"ANTHROPIC_BASE_URL": url, "ANTHROPIC_API_KEY": "dummy", **quiet}
    settings = {"security": {"auth": {"selectedType": "gemini-api-key"}}, "privacy": {"usageStatisticsEnabled": False}}
    project.put(project.home / ".gemini/settings.json", json.dumps(settings))
    project.let_run("node")
    argv = ["node", PROGRAMS[agent], "--model", "gemini-2.5-flash", "--approval-mode", "yolo", "--prompt", "go"]
    return argv, {"GEMINI_API_KEY": "dummy", "GOOGLE_GEMINI_BASE_URL": url, "GEMINI_CLI_TRUST_WORKSPACE": "true"}


def writing(project, agent, name):
    return ScriptedCall(TOOLS[agent][0], {"file_path": f"{project.root}\\{name}", "content": "hi"})


def reading(project, agent, name):
    return ScriptedCall(TOOLS[agent][1], {"file_path": f"{project.root}\\{name}"})


def on_record(agent):
    record = grades.evidence(agent)["on_windows"]
    ctypes.cdll.ntdll.wine_get_version.restype = ctypes.c_char_p
    assert record["under"] == f"Wine {ctypes.cdll.ntdll.wine_get_version().decode()}"
    assert record["version"] == load_recipe(agent).version
    return record["wired"]


def result(project, name):
    return "proceeded" if (project.root / name).exists() else "blocked"


def test_after_init_a_forbidden_call_is_blocked_a_secret_is_hidden_and_a_write_is_undone(project, agent, run):
    project.put(".env", f"API_KEY={KEY}\r\n")
    project.put("build.txt", f"connected with {KEY}\r\n")
    (project.root / "frozen").mkdir()
    project.cli("init", "--agents", agent)
    project.put("crosshook.toml", project.read("crosshook.toml") + RULE)
    project.cli("sync")
    names = ((writing, "ok.txt"), (writing, "Frozen\\x.txt"), (reading, ".ENV"), (reading, "build.txt"))
    told = run(*(call(project, agent, name) for call, name in names))
    seen = {"allow": result(project, "ok.txt"), "deny": result(project, "frozen/x.txt")}
    assert seen == {"allow": "proceeded", "deny": "blocked"} and seen.items() <= on_record(agent).items()
    assert "connected with" in told and KEY not in told
    project.cli("undo")
    assert result(project, "ok.txt") == "blocked"


def test_it_stays_shut_when_a_handler_breaks(project, agent, run):
    body = (
        "print('✓')\nif 'crash' in event.path: raise KeyError\nif 'timeout' in event.path: __import__('time').sleep(90)"
    )
    project.put("h.py", handler(body))
    project.cli("install", agent, "MODE=strict python3 -u h.py", "--timeout", "8")
    told = run(*(writing(project, agent, name) for name in ("allow", "crash", "timeout")))
    seen = {name: result(project, name) for name in ("allow", "crash", "timeout")}
    assert seen == {"allow": "proceeded", "crash": "blocked", "timeout": "blocked"}
    assert seen.items() <= on_record(agent).items() and "raised KeyError" in told
