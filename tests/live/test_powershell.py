"""The PowerShell form of each entry, under a real PowerShell."""

import json
import shutil

import pytest

from crosshook import testing
from crosshook.adapters.registry import agent as wiring_of
from crosshook.adapters.registry import every_agent
from tests.support.faults import FAULTS
from tests.support.git import commit, git, start
from tests.support.project import KEY_HANDLER, Project, handler

LS = testing.shell("ls")
KEY = testing.write("é.md", "é AKIA0000")
HOSTS = [
    each.id
    for each in every_agent()
    if each.host is each and each.entry.keys() & {"polyglot", "powershell_key", "scripts_from"}
]


# How Cursor hands the payload over on Windows: it is in the command's text, or in a file that the text names.
TRANSPORTS = {
    "stdin": "{command}",
    "pipeline": "Get-Content -LiteralPath '{file}' -Raw | & {{ $input | {command} }}",
    "here-string": "@'\n{payload}\n'@ | & {command}",
}


def under_powershell(project, agent, event, cwd="", user=False, transport="stdin", entry=None, line=None):
    pwsh = shutil.which("pwsh")
    assert pwsh, "pwsh is not on PATH"
    for helper in ("dirname", "readlink"):  # conda's pwsh is a shell script
        if not (project.bin / helper).exists():
            (project.bin / helper).symlink_to(shutil.which(helper))
    native, payload = testing.payload_for(event, agent)
    each, line = wiring_of(agent), line or project.command(*(entry or (agent, native)), user)
    if "powershell_key" in each.entry:
        (entry,) = json.loads(project.read(each.data["project"]["file"]))["hooks"][native]
        line = entry.get("hooks", [entry])[0][each.entry["powershell_key"]]
    shell = (pwsh, "-NoProfile", "-File" if "scripts_from" in each.entry else "-Command")
    line, cwd = (line.split()[-1], ".agents") if "scripts_from" in each.entry else (line, cwd)
    quiet = {
        "POWERSHELL_TELEMETRY_OPTOUT": "1",
        "POWERSHELL_UPDATECHECK": "Off",
        "DOTNET_SYSTEM_GLOBALIZATION_INVARIANT": "1",
    }
    if transport != "stdin":
        text = json.dumps(payload, ensure_ascii=False)
        line, payload = TRANSPORTS[transport].format(command=line, payload=text, file=project.put("../sent", text)), b""
    done = project.run(line, payload, shell=shell, cwd=cwd, env=quiet)
    assert done.code == 0 or (agent, done.code) == ("windsurf", 2), done.err
    return testing.read_reply(agent, native, done.out, done.err, done.code)


@pytest.mark.parametrize("agent", HOSTS)
def test_the_gate_holds_and_lets_work_through(project, agent):
    project.install(agent)
    (project.bin / "sh").unlink()
    (project.root / "sub").mkdir()
    assert under_powershell(project, agent, LS).outcome == "allow"
    assert under_powershell(project, agent, KEY, "sub").reason == "no AWS keys in files"
    (project.bin / "python3").unlink()
    assert "could not run" in under_powershell(project, agent, LS).reason


@pytest.mark.parametrize("transport", ["pipeline", "here-string"])
@pytest.mark.parametrize("agent", [each for each in HOSTS if "scripts_from" not in wiring_of(each).entry])
def test_a_payload_that_is_piped_into_the_commands_text_arrives(project, agent, transport):
    project.install(agent, handler("return Decision.deny(event.content)"))
    assert under_powershell(project, agent, KEY, transport=transport).reason.strip() in ("é AKIA0000", "\\xe9 AKIA0000")


@pytest.mark.parametrize("transport", ["pipeline", "here-string"])
def test_cursor_runs_claudes_entry(project, transport):
    project.install("claude_code")
    options = {"transport": transport, "entry": ("claude_code", "PreToolUse")}
    assert [under_powershell(project, "cursor", event, **options).outcome for event in (LS, KEY)] == ["allow", "deny"]


def test_a_death_is_named_and_a_pause_gets_a_person_out(project):
    project.install("codex_cli", FAULTS["os._exit(0)"][0], "--events", "pre_tool,stop")
    assert 'hook "my_handler"' in under_powershell(project, "codex_cli", LS).reason
    shutil.rmtree(project.root / ".crosshook")
    assert under_powershell(project, "codex_cli", LS).outcome == "deny"
    assert under_powershell(project, "codex_cli", testing.stop()).outcome == "allow"
    (project.home / ".crosshook-pause").touch()
    assert under_powershell(project, "codex_cli", LS).outcome == "allow"


@pytest.mark.parametrize("shell", ["sh", "bash"])
def test_on_windows_the_stores_python3_is_passed_over_for_py(project, shell):
    project.install("claude_code")
    (project.bin / "python3").rename(project.bin / "py")
    (project.bin / "python3").write_text("#!/bin/sh\nexit 49\n")
    (project.bin / "python3").chmod(0o755)
    options = {"shell": (shutil.which(shell), "-c"), "env": {"OS": "Windows_NT"}}
    assert [project.fire("claude_code", event, **options).outcome for event in (LS, KEY)] == ["allow", "deny"]


def test_a_user_entry_survives_an_awkward_home(tmp_path):
    project = Project(tmp_path / "it's $HOME #> é\u2019")
    project.put("gate.py", KEY_HANDLER)
    project.cli("install", "gemini_cli", "python3 gate.py", "--user")
    assert project.fire("gemini_cli", KEY, user=True).reason == "no AWS keys in files"
    assert under_powershell(project, "gemini_cli", KEY, user=True).reason == "no AWS keys in files"
    assert under_powershell(project, "gemini_cli", LS, user=True).outcome == "allow"


def test_a_bound_entry_holds_in_the_repo_and_its_worktrees_alone(project):
    start(project).put("sub/file", "")
    project.install("gemini_cli")
    project.cli("sync", "--bind")
    commit(project)
    git(project, "worktree", "add", "-q", "../tree")
    [group] = json.loads(project.read("../home/.gemini/settings.json"))["hooks"]["BeforeTool"]
    line, places = group["hooks"][0]["command"], {"sub": "deny", "../tree/sub": "deny", "../home": "allow", "": "allow"}
    assert {cwd: under_powershell(project, "gemini_cli", KEY, cwd, line=line).outcome for cwd in places} == places
