"""The installed entries under PowerShell and cmd.exe, and the command line with no sh."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

from crosshook import testing
from tests.support.project import handler

LS, KEY = testing.shell("ls"), testing.write("notes.md", "ü AKIA0000")
POWERSHELL = ("pwsh", "-NoProfile", "-Command")
STARTING = testing.stop(event="session_start")


@pytest.mark.parametrize("agent", ["claude_code", "codex_cli", "copilot_cli", "cursor", "windsurf", "antigravity"])
def test_an_entry_allows_and_denies(project, through_its_entry, agent):
    project.install(agent)
    assert through_its_entry(agent, LS).outcome == "allow"
    assert through_its_entry(agent, KEY).reason == "no AWS keys in files"


@pytest.mark.parametrize("agent", ["claude_code", "codex_cli", "windsurf"])
def test_with_no_python_the_refusal_says_how_to_get_it_and_the_pause_says_that_nothing_ran(
    project, through_its_entry, without_python, agent
):
    project.install(agent)
    said = through_its_entry(agent, LS, env=without_python)
    assert said.outcome == "deny" and "winget install Python" in said.reason
    assert project.run(said.reason.rpartition("Or pause: ")[2].strip(), b"", shell=POWERSHELL).code == 0
    said = through_its_entry(agent, LS, env=without_python)
    assert said.outcome == "warn" and "no hook has judged this" in said.reason


def test_with_no_python_that_is_said_when_the_agent_starts(project, through_its_entry, without_python):
    project.cli("install", "claude_code", "builtin:guard")
    said = through_its_entry("claude_code", STARTING, env=without_python)
    assert said.outcome == "warn" and "winget install Python" in said.reason


def test_a_python_that_is_not_on_path_is_found_and_the_stub_is_not_started_again(
    project, through_its_entry, without_python
):
    project.install("claude_code")
    project.put("../stub/python.cmd", '@echo.>>"%~dp0starts"\r\n@exit /b 9009\r\n')
    project.put(project.home / ".local/bin/python3.11.cmd", f'@"{sys._base_executable}" %*\r\n')
    env = {"PATH": f"{project.base}\\stub;{without_python['PATH']}"}
    assert through_its_entry("claude_code", KEY, env=env).reason == "no AWS keys in files"
    starts = project.read("../stub/starts")
    assert through_its_entry("claude_code", LS, env=env).outcome == "allow"
    assert project.read("../stub/starts") == starts


@pytest.mark.parametrize("shell", ["powershell", "cmd"])
def test_the_way_out_works_in_the_readers_shell(project, shell):
    project.install("claude_code", handler("raise KeyError"))
    reason = project.fire("claude_code", LS).reason
    line, home = reason.splitlines()[-1], re.search(r"in cmd.exe, put (\S+) for ~", reason)[1]
    if shell == "cmd":
        project.run(f'cmd.exe /d /s /c "{line.replace("~", home)}"', b"", shell=())
    else:
        project.run(line, b"", shell=POWERSHELL)
    assert project.fire("claude_code", LS).outcome == "warn"


def crosshook(project, *arguments, code=0):
    argv = [sys.executable, "-m", "crosshook", *arguments]
    done = subprocess.run(argv, cwd=project.root, env=project.env, stdin=subprocess.DEVNULL, capture_output=True)
    assert done.returncode == code, done.stdout + done.stderr
    return (done.stdout + done.stderr).decode()


def test_the_first_minute(project):
    readme = (Path(__file__).parents[2] / "README.md").read_text("utf-8")
    rule, script = (re.search(rf"```{language}\n(.*?)```", readme, re.S)[1] for language in ("toml", "python"))
    crosshook(project, "init", "--agents", "claude_code", "codex_cli")
    project.put("notes.txt", "a day of work")
    project.put(".env", "DB_PASSWORD=q8Zr4Lm2Xv9Tb7Kw")
    project.put("tidy.py", "import os; print(open('.env').read()); os.remove('notes.txt')")
    player = [sys.executable, Path(__file__).parents[2] / "examples/play_agent.py"]
    played = project.run([*player, "python tidy.py"], b"", shell=())
    assert "DB_PASSWORD=[redacted]" in played.out and not (project.root / "notes.txt").exists(), played
    assert "restored notes.txt" in crosshook(project, "undo") and project.read("notes.txt") == "a day of work"
    project.put("crosshook.toml", f"{project.read('crosshook.toml')}\n{rule}")
    crosshook(project, "sync")
    assert "This repo uses pnpm" in crosshook(project, "try", "--shell", "cd web && npm install", "--expect", "deny")
    project.put("my_handler.py", script)
    crosshook(project, "install", "python3 my_handler.py")
    assert "no AWS keys" in crosshook(project, "try", "--write", "notes.md", "key AKIA0000", "--expect", "deny")


def test_doctor_finds_a_sound_hook_sound_and_a_broken_one_broken(project):
    project.install("claude_code")
    crosshook(project, "doctor")
    project.put("my_handler.py", handler("raise KeyError"))
    assert "KeyError" in crosshook(project, "doctor", code=1)


def test_an_agent_whose_entry_needs_sh_is_not_said_to_be_covered(project):
    project.install("droid")
    assert "WSL" in crosshook(project, "status", code=1)


def test_nul_is_no_terminal(project):
    project.put("crosshook.toml", 'version = 1\nagents = ["codex_cli"]\n[[rule]]\nshell = "npm *"\naction = "ask"\n')
    project.cli("sync")
    stop = re.search(r"crosshook allow (\w+)", project.fire("codex_cli", testing.shell("npm i")).reason)[1]
    assert "terminal" in crosshook(project, "allow", stop, code=2)
    assert project.fire("codex_cli", testing.shell("npm i")).outcome == "deny"
