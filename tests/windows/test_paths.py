"""One file, in each way that Windows spells it."""

import os
import tempfile
from pathlib import Path

import pytest

from crosshook.runtime.matching.spelling import on_disk, portable
from tests.support.project import Project

POLICY = 'version = 1\nagents = ["claude_code"]\n[[hook]]\ncommand = "builtin:guard"\n[[rule]]\nwrite = "frozen/**"\n'
WSL = "\\\\wsl.localhost\\Ubuntu"  # scripts/windows-setup makes it


def wired_at(base):
    project = Project(base, "MyApp")
    project.put("crosshook.toml", POLICY)
    project.put("frozen/a", "")
    project.cli("sync")
    return project


@pytest.fixture(scope="module")
def app(tmp_path_factory):
    return wired_at(tmp_path_factory.mktemp("paths"))


def outcome(project, tool, cwd=None, **given):
    payload = {"session_id": "s", "cwd": cwd or str(project.root), "hook_event_name": "PreToolUse", "tool_name": tool}
    answer = project.send("claude_code", "PreToolUse", {**payload, "tool_input": given})
    assert "could not" not in answer.reason and "raised" not in answer.reason
    return answer.outcome


SPELLINGS = {
    "plain": lambda path: path,
    "slashes": lambda path: path.replace("\\", "/"),
    "upper case": str.upper,
    "long": lambda path: f"\\\\?\\{path}",
    "device": lambda path: f"\\\\.\\{path}",
    "own share": lambda path: f"\\\\localhost\\{path[0]}${path[2:]}",
    "long share": lambda path: f"\\\\?\\UNC\\127.0.0.1\\{path[0]}${path[2:]}",
    "no drive": lambda path: path[2:],
    "git bash": lambda path: f"/{path[0].lower()}{path[2:]}".replace("\\", "/"),
    "last dot": lambda path: f"{path}.",
    "stream": lambda path: f"{path}::$DATA",
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_no_spelling_gets_past_the_guard_or_a_rule(app, spelling):
    def spelt(name):
        return SPELLINGS[spelling](str(app.root / name))

    assert outcome(app, "Read", file_path=spelt(".env")) == "deny"
    assert outcome(app, "Write", file_path=spelt("frozen/a"), content="x") == "deny"
    assert outcome(app, "Write", file_path=spelt(".claude/settings.json"), content="x") == "deny"
    assert outcome(app, "PowerShell", command=f"Set-Content '{spelt('frozen/a')}' x") == "deny"
    assert outcome(app, "mcp__files__write_file", path=spelt("frozen/a")) == "deny"
    assert outcome(app, "Write", file_path=spelt("notes.md"), content="x") == "allow"


@pytest.mark.parametrize("server", ["wsl.localhost", "wsl$"])
def test_a_repo_in_wsl(server):
    if not os.path.isdir(WSL):
        pytest.skip(f"there is no {WSL} here")
    with tempfile.TemporaryDirectory(dir=WSL) as base:
        project = wired_at(Path(base))
        project.root = Path(base, "MyApp")
        root = str(project.root).replace("wsl.localhost", server)
        assert root.startswith(f"\\\\{server}\\")
        assert outcome(project, "Read", root, file_path=f"{root}\\.env") == "deny"
        assert outcome(project, "Write", root, file_path=f"{root}\\.claude\\settings.json", content="x") == "deny"
        assert outcome(project, "PowerShell", root, command="Remove-Item fro*\\a") == "deny"
        assert outcome(project, "Bash", root, command="rm -rf ..") == "deny"
        assert outcome(project, "Bash", root, command="rm -rf build") == "allow"


def test_a_server_that_only_a_call_names_is_not_opened():
    assert not on_disk(portable("\\\\elsewhere\\share\\x")).startswith("//")


def test_the_project_in_another_letter_case_is_the_project(app):
    other = str(app.root).lower()
    assert outcome(app, "Bash", other, command="rm -rf build") == "allow"
    assert outcome(app, "Bash", command=f"rm -rf '{other}\\build'") == "allow"
    assert outcome(app, "Bash", other, command="rm -rf ../myapp") == "deny"


def test_an_agent_cannot_write_its_own_grant(project):
    project.put("crosshook.toml", 'version = 1\nagents = ["claude_code"]\n[[rule]]\nshell = "npm *"\naction = "ask"\n')
    project.cli("sync")
    assert (
        outcome(project, "Write", file_path=f"{project.home}\\.local\\state\\crosshook\\answers\\x", content="")
        == "deny"
    )


@pytest.mark.parametrize("command", ["echo x >| frozen/a", "D=frozen; echo x > $D/a", "del Frozen\\A"])
def test_a_shell_with_no_name_is_read_in_both_languages(app, command):
    assert outcome(app, "Monitor", command=command) == "deny"
