"""A command that a teammate wrote on another system."""

import json
import os
import time

import pytest

from crosshook import testing
from crosshook.runtime.launcher.process import run_shell

LS = testing.shell("ls")
TELL = """import json, os, sys
print(json.dumps({"outcome": "deny", "reason": f"✓ {os.environ.get('MODE')} {sys.argv[1:]}"}, ensure_ascii=False))
"""
NO = "import sys; print('no ✓', file=sys.stderr); sys.exit(2)\n"
IMPORTED = 'protocol = "claude_code"\non_error = "allow"'


@pytest.mark.parametrize(
    ("command", "said"),
    [
        ("python3 hooks/tell.py", "None []"),
        ("python3 -u -X dev hooks/tell.py", "None []"),
        ("python hooks\\tell.py", "None []"),
        ("MODE='a b' python3 'hooks/tell.py' \"x & y\" '%OS%'", "a b ['x & y', '%OS%']"),
        ('cd hooks && python3 tell.py "${UNSET:-usual}" 2>/dev/null', "None ['usual']"),
        ("./hooks/tell.py", "None []"),
        ("./hooks/bare", "None []"),
    ],
)
def test_it_means_what_it_does_under_sh(project, hook, command, said):
    project.put("hooks/tell.py", TELL)
    project.put("hooks/bare", f"#!/usr/bin/env -S python3 -u\r\n{TELL}")
    hook(command)
    assert project.fire("claude_code", LS).reason == f"✓ {said}"


def test_a_path_as_tab_completion_writes_it_is_committed_with_slashes(project):
    project.put("hooks/tell.py", TELL)
    project.cli("install", "claude_code", "python3 .\\hooks\\tell.py")
    assert "\\" not in project.read("crosshook.toml")
    assert project.fire("claude_code", LS).reason == "✓ None []"


def test_no_name_is_read_as_cmds_own_syntax(project):
    project.put("bin/echoes.py", "import json, sys; print(json.dumps(sys.argv[1:]))")
    project.put("bin/tool.cmd", '@python "%~dp0echoes.py" %*\r\n')
    words = ["plain", "a&echo>hit", "100%OS%", "a b", "x^y", "last\\", "", "a=b"]
    environment = {**project.env, "PATH": f"{project.root / 'bin'};{project.env['PATH']}"}
    status, out, _ = run_shell(["tool", *words], 60, cwd=str(project.root), environment=environment)
    assert (status, json.loads(out)) == (0, words)
    assert not (project.root / "hit").exists()


def test_a_program_in_the_repo_is_not_taken_for_one_on_path(project, hook):
    project.put("tool.cmd", '@echo {"outcome": "allow"}\r\n')
    hook("tool")
    assert "its program is missing" in project.fire("claude_code", LS).reason


@pytest.mark.parametrize("command", ["python3 .claude/no.py", 'python3 "$CLAUDE_PROJECT_DIR"/.claude/no.py'])
def test_an_imported_hook_needs_no_bash(project, hook, command):
    project.put(".claude/no.py", NO)
    hook(command, IMPORTED)
    answer = project.fire("claude_code", LS)
    assert (answer.outcome, answer.reason) == ("deny", "no ✓")


@pytest.mark.parametrize("command", ["./no.sh", "bash no.sh", "if grep -q rm; then exit 2; fi"])
def test_one_that_does_need_it_shuts_the_gate_and_says_how_to_get_it(project, hook, command):
    project.put("no.sh", "#!/bin/bash\nexit 2\n")
    hook(command, IMPORTED)
    answer = project.fire("claude_code", LS)
    assert answer.outcome == "deny" and "winget install Git.Git" in answer.reason


def test_gits_bash_is_found_beside_git_and_wsls_is_passed_over(project, hook):
    bash = next(filter(os.path.exists, ("C:/msys/usr/bin/bash.exe", "C:/Program Files/Git/usr/bin/bash.exe")))
    top = os.path.dirname(os.path.dirname(os.path.dirname(bash)))
    project.put("../Windows/System32/bash.exe", "")
    os.makedirs(f"{top}/cmd", exist_ok=True)
    open(f"{top}/cmd/git.exe", "ab").close()
    project.env["PATH"] = f"{project.base}\\Windows\\System32;{project.env['PATH']};{top}/cmd"
    hook("""read -r line; case $line in *'"ls"'*) echo "it's no" >&2; exit 2;; esac""", IMPORTED)
    assert project.fire("claude_code", LS).reason.endswith("it's no")
    assert project.fire("claude_code", testing.shell("pwd")).outcome == "allow"


def test_a_timeout_ends_all_that_the_handler_started(project, hook):
    project.put("beat.py", "import time\nwhile True: open('beats', 'a').write('.'); time.sleep(0.05)")
    project.put("leave.py", "import subprocess, sys; subprocess.Popen([sys.executable, 'beat.py'])")
    project.put("h.py", "import subprocess, sys, time; subprocess.run([sys.executable, 'leave.py']); time.sleep(60)")
    hook("python3 -u h.py", "timeout = 6")
    assert "passed its timeout" in project.fire("claude_code", LS).reason
    time.sleep(0.5)
    beats = project.read("beats")
    time.sleep(1)
    assert project.read("beats") == beats
