"""One repo, synced here and by the Windows Python under Wine. scripts/test-windows runs the rest."""

import os
import subprocess
import tempfile
from pathlib import Path

import pytest

from tests.support.project import KEY_HANDLER, Project, files_in

SCRIPTS = Path(__file__).parents[2] / "scripts"
DRIVE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "crosshook/windows/prefix/drive_c")
AGENTS = ("claude_code", "codex_cli", "cursor", "gemini_cli", "copilot_cli", "opencode", "antigravity")


@pytest.fixture
def on_the_drive():
    subprocess.run([SCRIPTS / "windows-setup"], check=True)
    with tempfile.TemporaryDirectory(dir=DRIVE) as base:
        yield Path(base)


def repo(base, name, instructions="AGENTS.md"):
    project = Project(base, name)
    project.put(instructions, "Use pnpm ✓\r\n")
    project.put(".claude/skills/go/SKILL.md", "---\nname: go\ndescription: Go\n---\nGo\n")
    project.put(".claude/skills/go/go.sh", "#!/bin/sh\n").chmod(0o755)
    project.put("hooks/h.py", KEY_HANDLER)
    return project


def on_windows(project, *commands):
    code = f"""import os, sys
from crosshook.cli.main import main
os.environ["USERPROFILE"] = "C:/{project.home.relative_to(DRIVE)}"
os.chdir("C:/{project.root.relative_to(DRIVE)}")
sys.exit(any(main(each) for each in {commands!r}))"""
    done = subprocess.run([SCRIPTS / "wine", "python", "-c", code], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout
    return done.stdout


def test_each_system_writes_the_same_bytes_and_passes_the_others_check(on_the_drive):
    commands = [("init", "--no-bind", "--agents", *AGENTS), ("install", "python3 hooks\\h.py")]
    here, there = repo(on_the_drive, "here"), repo(on_the_drive, "there")
    for each in commands:
        here.cli(*each)
    assert "git add --chmod=+x" in on_windows(there, *commands)
    ours, theirs = ({name: held[0] for name, held in files_in(each.root).items()} for each in (here, there))
    assert ours == theirs
    there.cli("sync", "--check")
    on_windows(here, ("sync", "--check"))


def test_a_name_in_another_letter_case_is_not_taken_for_the_usual_one(on_the_drive):
    project = repo(on_the_drive, "repo", "Agents.md")
    assert "git mv Agents.md AGENTS.md" in " ".join(
        on_windows(project, ("init", "--agents", "claude_code", "gemini_cli")).split()
    )
    project.cli("sync", "--check")
