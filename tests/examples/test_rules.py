import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.project import handler

EXAMPLE = Path(__file__).parents[2] / "examples/rules"


@pytest.fixture
def example(project):
    shutil.copytree(EXAMPLE, project.root, dirs_exist_ok=True)
    (project.bin / "ruff").symlink_to(Path(sys.executable).with_name("ruff"))
    project.env["PATH"] += os.pathsep + os.environ["PATH"]
    subprocess.run(["git", "init", "-q", project.root], check=True)
    project.cli("sync")
    return project


def test_the_checks_pass_and_fail_without_their_rule(example):
    verify = ("verify", "claude_code,gemini_cli", "--checks-only")
    example.cli(*verify)
    example.put(
        "crosshook.toml", example.read("crosshook.toml").replace('branch = "main"\nreason', 'branch = "x"\nreason')
    )
    example.cli("sync")
    assert "git commit -m fix on main" in example.cli(*verify, code=1).out


@pytest.mark.parametrize(
    ("call", "outcome"),
    [
        (("--shell", "git commit", "--branch", "main"), "deny"),
        (("--shell", "git commit", "--branch", "topic"), "allow"),
        (("--edit", "db/migrations/001.sql", "int", "bigint"), "deny"),
        (("--write", "a.py", "import os", "--after"), "deny"),
        (("--write", "a.py", "x=1", "--after"), "allow"),
    ],
)
def test_try_gives_the_same_answers(example, call, outcome):
    example.cli("try", *call, "--agents", "claude_code", "--expect", outcome)
    assert not (example.root / "a.py").exists()


def test_a_stop_can_be_tried_and_checked(project):
    project.put("crosshook.toml", '[[check]]\nstop = true\nexpect = "deny"\n')
    project.install("claude_code", handler("return Decision.deny('go on')"), "--events", "stop")
    project.cli("try", "--stop", "--expect", "deny")
    project.cli("verify", "--checks-only")
