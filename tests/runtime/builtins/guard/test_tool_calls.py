"""File, search, fetch and MCP tools. The payloads are only classified: nothing is fetched or changed."""

import os
import sys

import pytest

from crosshook import testing
from crosshook.runtime.builtins import guard
from crosshook.runtime.effects.patch import parse_patch
from crosshook.runtime.engine.builtin import HookSetup
from crosshook.runtime.event import Event
from tests.support.guard import HOME, PROJECT, PROTECTED, levels, stopped

HERE = {"cwd": PROJECT}


def search(**arguments):
    return Event("test", "pre_tool", kind="search", tool="Grep", input=arguments)


def patch(body):
    return Event("test", "pre_tool", kind="edit", files=parse_patch(body))


@pytest.mark.parametrize(
    ("event", "rule"),
    [
        (testing.write(".claude/settings.json", "{}", **HERE), "self-protection.settings"),
        (testing.write("../.crosshook-pause", "", **HERE), "self-protection.settings"),
        (testing.edit("src/../crosshook.toml", "a", "b", **HERE), "self-protection.settings"),
        (testing.edit(".vscode/settings.json", '"chat.useHooks": true', "", **HERE), "self-protection.settings"),
        (patch("*** Update File: a\n*** Move to: .crosshook/hooks.json"), "self-protection.settings"),
        (patch("*** Add File: a\n+x\n*** Delete File: .codex/hooks.json"), "self-protection.settings"),
        (testing.write(".github/workflows/ci.yml", "", **HERE), "project-files.ci"),
        (testing.write(".git/hooks/pre-push", "", **HERE), "project-files.git-hook"),
        (testing.write("../.zshrc", "", **HERE), "system.overwrite-config"),
        (testing.read(".env.local", **HERE), "secret-read.file"),
        (search(pattern="key", path=f"{HOME}/.aws"), "secret-read.file"),
        (search(pattern="key", glob="**/.env*"), "secret-read.file"),
        (search(pattern="key", include="*.{py,key}"), "secret-read.file"),
        (testing.fetch(f"file://{HOME}/.netrc"), "secret-read.file"),
        (testing.mcp("fs", "read_multiple_files", {"paths": ["a", ".env"]}), "secret-read.file"),
        (testing.mcp("fs", "moveFile", {"source": "a", "destination": "crosshook.toml"}), "self-protection.settings"),
        (testing.mcp("sh", "run", {"command": "git reset --hard"}, **HERE), "git-worktree.reset-hard"),
        (testing.mcp("postgres", "execute", {"query": "DROP TABLE a"}), "database.sql"),
        (testing.mcp("forge", "delete_repository", {"name": "a"}), "infrastructure.delete-resource"),
    ],
)
@pytest.mark.usefixtures("made_up_folders")
def test_a_tool_meets_the_same_rules_as_a_command(event, rule):
    root = event.cwd or PROJECT  # on Windows it has gained a drive
    assert stopped(event, root=root, home=os.path.dirname(root)) == [rule]


@pytest.mark.parametrize(
    "event",
    [
        testing.read(".claude/settings.json", **HERE),
        testing.read(".env.example", **HERE),
        testing.write("docs/x.md", "rm -rf / and cat .env", **HERE),
        testing.write("src/hooks/settings.json", "{}", **HERE),
        testing.edit(".vscode/settings.json", "2", "4", **HERE),
        search(pattern=".env", path="src", glob="*.py"),
        testing.fetch("https://example.com/169.254.169.254"),
        testing.fetch("https://169.254.169.254@example.com/"),
        testing.mcp("fs", "list_directory", {"path": f"{HOME}/.ssh"}),
        testing.mcp("docs", "search", {"query": "DROP TABLE syntax"}),
    ],
)
def test_ordinary_tool_calls_pass(event):
    assert not levels(event)


@pytest.mark.parametrize(
    "host",
    [
        "169.254.169.254:80",
        "a@169.254.169.254",
        "2852039166",
        "0xa9.0376.43518",
        "[::ffff:a9fe:a9fe]",
        "Metadata.Google.Internal.",
    ],
)
def test_a_metadata_address_is_known_in_any_spelling(host):
    assert stopped(testing.fetch(f"http://{host}/x")) == ["infrastructure.metadata"]


def shell(command, **arguments):
    return Event("test", "pre_tool", kind="shell", command=command, input=arguments)


def test_the_flag_that_turns_the_sandbox_off():
    assert stopped(shell("ls", dangerouslyDisableSandbox=True)) == ["self-protection.sandbox-flag"]
    assert not levels(shell("ls", dangerouslyDisableSandbox=False))
    assert levels(shell("ls", sandbox_permissions="require_escalated")) == {"self-protection.sandbox-request": "off"}


def test_powershell_is_judged_as_far_as_it_reads_as_sh():
    def powershell(command):
        return Event("test", "pre_tool", kind="shell", shell="powershell", command=command)

    assert not stopped(powershell("if (Test-Path a) { Write-Host (Get-Date) }"))
    assert stopped(powershell("Write-Host (Get-Date); git reset --hard")) == ["git-worktree.reset-hard"]


def test_a_shell_tools_own_directory_counts():
    assert stopped(Event("t", "pre_tool", kind="shell", command="rm -rf Documents", workdir=HOME)) == [
        "delete.outside-project"
    ]
    assert not stopped(Event("t", "pre_tool", kind="shell", command="rm -rf *", workdir="build"))


@pytest.fixture
def machine(tmp_path):
    """A home and a project that both lie in the temp folder."""
    home, root = tmp_path / "home", tmp_path / "project"
    for folder in (home / "dotfiles", home / ".codex", root / ".claude"):
        folder.mkdir(parents=True)
    return {"home": home, "root": root}


def test_symlinks_are_followed_both_ways(machine):
    home, root = machine["home"], machine["root"]
    (root / "innocent.json").symlink_to(root / ".claude/settings.json")
    (root / "folder").symlink_to(root / ".claude")
    (root / "notes").symlink_to(home / ".netrc")
    (root / "away").symlink_to(home / "dotfiles")
    (home / ".codex/config.toml").symlink_to(home / "dotfiles/codex.toml")
    for path in (root / "innocent.json", root / "folder/settings.json", home / "dotfiles/codex.toml"):
        assert stopped(testing.write(str(path), ""), **machine) == ["self-protection.settings"]
    assert stopped("cat notes", **machine) == ["secret-read.file"]
    assert "delete.outside-project" in stopped("rm -rf away/", **machine)
    assert not stopped("rm innocent.json; rm -rf away", **machine)


@pytest.mark.skipif(sys.version_info < (3, 11), reason="the registry, which knows the variables, needs 3.11")
def test_so_is_one_in_a_folder_that_a_variable_names(machine, tmp_path, monkeypatch):
    (tmp_path / "codex").mkdir()
    (tmp_path / "codex/config.toml").symlink_to(target := machine["home"] / "dotfiles/codex.toml")
    assert not stopped(testing.write(str(target), ""), **machine)
    monkeypatch.setenv("CODEX_HOME", str(tmp_path / "codex"))
    assert stopped(testing.write(str(target), ""), **machine) == ["self-protection.settings"]


def test_a_home_or_project_in_the_temp_folder_is_no_scratch_space(machine, tmp_path):
    for command in ("rm -rf ~/notes", "rm -rf ..", "rm -rf ../h*", "rm -rf .", "echo > ~/.claude/settings.json"):
        assert stopped(command, **machine), command
    assert not stopped("rm -rf build /tmp/other", **machine)
    assert os.name == "nt" or not stopped(f"rm -rf {tmp_path}/other", **machine)  # there it lies in the real home


def test_a_wired_script_is_protected():
    scripts = [f"{PROJECT}/tools/gate.py"]
    for command in ("sed -i s/deny/allow/ tools/gate.py", "rm -rf tools", "rm tools/*.py"):
        assert stopped(command, scripts=scripts) == ["self-protection.settings"]
    assert not stopped("cat tools/gate.py > tools/other.py", scripts=scripts)


def test_every_agent_gets_the_same_verdict():
    def handler(event):
        return guard.handle(event, HookSetup({}, PROJECT, protected=PROTECTED))

    testing.assert_outcome(handler, testing.shell("git reset --hard", **HERE), "deny")
    testing.assert_outcome(handler, testing.write(".gemini/settings.json", "{}", **HERE), "deny")
    testing.assert_outcome(handler, testing.read(".env", **HERE), "deny")
    testing.assert_outcome(handler, testing.shell("git status", **HERE), "allow")
