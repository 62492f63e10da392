"""The script that Claude Code runs before each command, in real shells whose output is a file."""

import os
import shutil
import subprocess

import pytest

KEY = "Kq7Vd92mXw41LpZ8Tz1K"


@pytest.fixture(params=["bash", "zsh"])
def run(project, request):
    shell = shutil.which(request.param) or pytest.skip(f"there is no {request.param}")
    project.put(".env", f"DB_PASSWORD={KEY}\n")
    project.cli("install", "claude_code", "builtin:redact")
    project.env["PATH"] += os.pathsep + os.defpath
    script, output = project.base / "start.sh", project.base / "output"
    payload = {"hook_event_name": "SessionStart", "session_id": "s", "cwd": str(project.root)}
    for _ in range(2):  # as when a session is resumed
        project.send("claude_code", "SessionStart", payload, env={"CLAUDE_ENV_FILE": str(script)})

    def run(line):
        with output.open("wb") as file:
            words = [shell, "-c", f'. {script} && eval "$0"', line]
            status = subprocess.run(words, cwd=project.root, env=project.env, stdout=file, stderr=file).returncode
        return status, output.read_text()

    return run


def test_a_failed_commands_output_is_redacted_and_its_status_stays(run):
    show, hidden = 'echo "is $(cut -d= -f2 .env)"', "is [redacted]\n"
    assert run(f"{show} >&2; exit 3") == (3, hidden)
    assert run(f"{show}; cd /; false") == (1, hidden)
    assert run(f"trap 'echo cleaned $?' EXIT; {show}; exit 4") == (4, f"{hidden}cleaned 4\n")
    assert run(f"trap 'echo never' EXIT; trap - EXIT; trap : INT; {show}; exit 5") == (5, hidden)
    assert run("(trap 'echo inner' EXIT; exit 1); echo fine") == (0, "inner\nfine\n")


def test_a_file_that_the_command_points_its_output_at_is_left_alone(run, project):
    assert run("exec > mine.log; cat .env; exit 1") == (1, "") and KEY in project.read("mine.log")
