"""The entries themselves: every way that an agent starts one, and the bytes that users have trusted."""

import json
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from crosshook import testing
from crosshook.adapters.registry import every_agent
from crosshook.config import Scope
from tests.support.project import KEY_HANDLER, Project, files_in
from tests.support.releases import unpack
from tests.support.windows import needs

LS = testing.shell("ls")
KEY = testing.write("notes.md", "AKIA0000")
FORBIDDEN = testing.shell("touch forbidden")
HOSTS = [each for each in every_agent() if each.has_hooks and each.host is each]
IN_A_PROJECT = [each.id for each in HOSTS if not each.home_only]
SHELLS = {"dash": ["dash"], "bash": ["bash"], "zsh": ["zsh"], "busybox": ["busybox", "sh"]}
PRESENT = {name: [shutil.which(argv[0]), *argv[1:]] for name, argv in SHELLS.items() if shutil.which(argv[0])}


@pytest.fixture(scope="module")
def wired(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("entries"))
    project.install(",".join(each.id for each in HOSTS), KEY_HANDLER, "--events", "pre_tool", "stop")
    return project


def started(project, agent, command, event, shell, transport, **options):
    event.cwd = str(project.root)
    native, payload = testing.payload_for(event, agent)
    if transport == "heredoc":
        command, payload = f"{command} <<'CURSOR_HOOK_EOF'\n{json.dumps(payload)}\nCURSOR_HOOK_EOF", b""
    done = project.run(command, payload, shell=(*shell, "-euc" if transport == "set -e" else "-c"), **options)
    assert done.code == 0 or (agent, done.code) == ("windsurf", 2), done.err
    return testing.read_reply(agent, native, done.out, done.err, done.code)


@pytest.mark.parametrize("transport", ["stdin", "heredoc", "set -e"])
@pytest.mark.parametrize("agent", [each.id for each in HOSTS if "scripts_from" not in each.entry])
def test_an_entry_works_however_it_is_started(wired, agent, transport):
    """Under each of the shells that this machine has; CI has them all."""
    needs("bash")
    command = wired.command(agent, testing.payload_for(KEY, agent)[0])
    for shell in PRESENT.values():
        assert started(wired, agent, command, KEY, shell, transport).reason == "no AWS keys in files", shell
    command = wired.command(agent, testing.payload_for(LS, agent)[0])
    assert started(wired, agent, command, LS, PRESENT["bash"], transport).outcome == "allow"


@pytest.mark.parametrize("shell", PRESENT)
@pytest.mark.parametrize("transport", ["stdin", "heredoc", "set -e"])
def test_with_our_folder_gone_a_gate_stays_shut_and_a_stop_goes_on(wired, tmp_path, shell, transport):
    bare = Project(tmp_path)
    for agent in (each.id for each in HOSTS if not each.home_only and "scripts_from" not in each.entry):
        for event, outcome in ((LS, "deny"), (testing.stop(), "allow")):
            if said := testing.payload_for(event, agent):
                command = wired.command(agent, said[0])
                assert started(bare, agent, command, event, PRESENT[shell], transport).outcome == outcome, agent


@pytest.mark.parametrize("shell", PRESENT)
def test_cursor_hands_claudes_entry_a_heredoc(project, shell):
    project.install("claude_code")
    command = project.command("claude_code", "PreToolUse")
    outcomes = [started(project, "cursor", command, event, PRESENT[shell], "heredoc").outcome for event in (LS, KEY)]
    assert outcomes == ["allow", "deny"]


@pytest.mark.parametrize("agent", IN_A_PROJECT)
def test_an_entry_names_crosshook_first_and_is_short(wired, agent):
    each = next(each for each in HOSTS if each.id == agent)
    command = wired.command(agent, testing.payload_for(LS, agent)[0])
    assert "crosshook" in command[:20]
    # One that serves two shells holds the walk and the pause twice. ARCHITECTURE.md gives the others' reasons.
    usual = 1450 if each.entry.get("polyglot") else 600
    assert len(command) <= {"claude_code": 1050, "codex_cli": 660, "copilot_cli": 770}.get(agent, usual)


def test_cursors_gate_asks_cursor_to_fail_closed(wired):
    hooks = json.loads(wired.read(".cursor/hooks.json"))["hooks"]
    assert hooks["preToolUse"][0]["failClosed"] is True
    assert "failClosed" not in hooks["stop"][0]


@pytest.mark.parametrize("kind", ["project", "bound", "user"])
def test_entries_are_byte_for_byte_what_users_have_trusted(project, kind):
    """A change here makes every Codex and Hermes user accept the hook again, and until they do it does not run."""
    agent = "codex_cli" if kind == "project" else "hermes" if kind == "bound" else "codex_cli,hermes"
    project.install(agent, KEY_HANDLER, "--events", "pre_tool", "stop", *(["--user"] if kind == "user" else []))
    written = b"".join(entries_of(project, kind != "project").values()).decode()
    written = re.sub(r"project-[0-9a-f]{12}", "KEY", written.replace(project.base.as_posix(), "BASE"))
    assert written == (Path(__file__).with_name("entries") / f"{kind}.txt").read_text()


def entries_of(project, user=False):
    with project.entered():
        files = {each.id: each.config_file(Scope.home() if user else Scope(project.root)) for each in HOSTS}
    return {agent: file.path.read_bytes() for agent, file in files.items() if file and file.path.exists()}


@pytest.mark.parametrize("kind", ["project", "bound", "user"])
def test_the_entries_of_the_first_release_keep_working_and_are_renewed_unless_trusted(project, kind):
    unpack(project, kind)
    user = kind == "user"
    agents = [each.id for each in HOSTS if each.id in entries_of(project, kind != "project")]
    agents = [agent for agent in agents if kind != "bound" or agent not in IN_A_PROJECT]
    natives = {agent: testing.payload_for(LS, agent)[0] for agent in agents}
    before = {agent: project.command(agent, native, user) for agent, native in natives.items()}
    project.cli("sync", *{"project": [], "bound": ["--bind"], "user": ["--user"]}[kind], code=None)
    after = {agent: project.command(agent, native, user) for agent, native in natives.items()}
    kept = {agent for agent in agents if before[agent] == after[agent]}
    assert kept - {"antigravity"} == {"codex_cli", "hermes"}.intersection(agents) != set()
    for agent in set(agents) - {"antigravity"}:
        assert "that is forbidden" in started(project, agent, before[agent], FORBIDDEN, ["sh"], "stdin").reason, agent


def test_try_reads_wiring_that_0_2_0_wrote(project):
    unpack(project, "project", "0.2.0")
    before = files_in(project.root)
    agents = ("--agents", "claude_code", "codex_cli")
    project.cli("try", "--shell", "touch forbidden", "--expect", "deny", *agents)
    project.cli("try", "--shell", "ls", "--expect", "deny", *agents, code=1)
    assert files_in(project.root) == before
    script = next(hook["file"] for hook in json.loads(project.read(".crosshook/hooks.json"))["hooks"] if "file" in hook)
    project.put(script, "from crosshook import *\nrun(lambda event: Decision.ask('sure?'))")
    project.cli("try", "--shell", "ls", "--expect", "ask", *agents)
    project.put(script, "from crosshook import *\nrun(lambda event: 1 / 0)")
    assert "ZeroDivisionError" in project.cli("try", "--shell", "ls", "--expect", "deny", *agents, code=1).out


@pytest.mark.parametrize("pattern", ["*.py", "*.json", "*.sh\n*.ps1", "README.md", ".git*\n.prettierrc", "open/"])
def test_no_pattern_in_the_repos_gitignore_drops_a_file_of_ours(project, pattern):
    shutil.rmtree(project.root / ".git")
    subprocess.run(["git", "init", "-q"], cwd=project.root, check=True)
    project.put(".gitignore", pattern)
    project.install("codex_cli", KEY_HANDLER, "--on-error", "allow")
    listing = ["git", "ls-files", "--others", "--ignored", "--exclude-standard", ".crosshook"]
    assert subprocess.run(listing, cwd=project.root, capture_output=True, check=True).stdout == b""


def test_the_quick_start_and_the_guard_for_five_agents_are_a_handful_of_files(project, tmp_path):
    five = "claude_code,codex_cli,cursor,gemini_cli,copilot_cli"
    project.install(five)
    project.cli("install", five, "builtin:guard")
    assert sum(data is not None for data, *_ in files_in(project.root).values()) <= 24
    other = Project(tmp_path / "other")
    other.cli("install", "goose", "builtin:log")
    for name in ("crosshook.py", "runtime-1.txt"):
        assert other.read(f".crosshook/{name}") == project.read(f".crosshook/{name}")
