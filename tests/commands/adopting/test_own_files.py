"""An imported hook or rule stays in its own agent's file, and is carried to the others."""

import json
import os
import shutil

import pytest

from crosshook import testing
from tests.support.git import commit, git
from tests.support.packs import pack_repo, url
from tests.support.project import Project, files_in

SETTINGS, PUSH = ".claude/settings.json", testing.shell("git push")


@pytest.fixture(autouse=True)
def usual_programs(project):
    project.env["PATH"] += os.pathsep + os.defpath


def entries(*commands, matcher=None):
    hooks = [{"type": "command", "command": command} for command in commands]
    return [{**({"matcher": matcher} if matcher else {}), "hooks": hooks}]


def outcomes(project, agent, *lines):
    return [project.fire(agent, testing.shell(line)).outcome for line in lines]


def append(project, text):
    project.put("crosshook.toml", project.read("crosshook.toml") + text)
    return project.cli("sync").out


def test_the_file_is_untouched_and_the_others_run_the_hook_once(repo):
    before = repo.read(SETTINGS)
    repo.cli("import", "--agents", "claude_code,codex_cli,gemini_cli")
    assert repo.read(SETTINGS) == before and not (repo.base / "ran").exists()
    for count, agent in enumerate(("codex_cli", "gemini_cli"), 1):
        assert "no pushing" in repo.fire(agent, PUSH).reason and (repo.base / "ran").read_text() == "x" * count


def test_our_entry_beside_it_does_not_run_it_again(repo):
    repo.cli("init", "--agents", "claude_code,codex_cli")
    assert outcomes(repo, "claude_code", "git push", "rm -rf ~") == ["allow", "deny"]
    assert not (repo.base / "ran").exists()
    assert "double wiring" not in repo.cli("doctor", code=None).out


def test_sync_follows_an_edit_and_a_removal_and_refuses_a_broken_file(repo):
    repo.cli("init", "--agents", "claude_code,codex_cli")
    settings = json.loads(repo.read(SETTINGS))
    settings["hooks"]["PreToolUse"][0]["hooks"][0]["command"] = "! grep -q deploy || exit 2"
    settings["permissions"] = {"deny": ["Bash(nc:*)"], "allow": []}
    repo.put(SETTINGS, json.dumps(settings))
    repo.cli("sync", "--check", code=1)
    assert "a file that it imports" in repo.cli("status", code=1).out
    repo.cli("sync")
    assert outcomes(repo, "codex_cli", "git push", "deploy", "nc a 1") == ["allow", "deny", "deny"]
    assert json.loads(repo.read(SETTINGS))["permissions"] == settings["permissions"]
    repo.put(SETTINGS, "{")
    assert SETTINGS in repo.cli("sync", code=2).err and outcomes(repo, "codex_cli", "deploy") == ["deny"]
    repo.put(SETTINGS, "{}")
    repo.cli("sync")
    assert outcomes(repo, "codex_cli", "deploy", "nc a 1") == ["allow", "allow"]


def test_status_try_and_checks_account_for_it_in_its_own_agent(repo):
    repo.cli("import", "--agents", "claude_code")
    said = repo.cli("status").out
    assert f"claude_code runs these by itself, from {SETTINGS}: no-push" in said and f"{SETTINGS}:" in said
    for line, outcome in (("git push", "deny"), ("cat pkg/.env", "deny"), ("ls", "allow")):
        repo.cli("try", "--shell", line, "--agents", "claude_code", "--expect", outcome)
    append(repo, '[[check]]\nshell = "git push"\nexpect = "deny"\n')
    assert "in 1 dialect" in repo.cli("verify", "--checks-only").out


def test_one_hook_can_be_skipped_made_a_gate_or_uninstalled(repo):
    repo.cli("import", "--from", "claude_code", "--agents", "claude_code,codex_cli")
    hooks, _, rules = repo.read("crosshook.toml").rpartition("[[import]]")
    repo.put(
        "crosshook.toml",
        f'{hooks}skip = ["gone"]\nhook.no-push.on_error = "deny"\n[[import]]\nskip = "Read(./.env)"{rules}',
    )
    assert 'the hook "gone", which' in repo.cli("sync").out
    assert outcomes(repo, "codex_cli", "cat .env") == ["allow"]
    repo.put(".claude/hooks/no-push.py", "#!/bin/sh\nexit 1")
    assert [outcomes(repo, each, "ls") for each in ("claude_code", "codex_cli")] == [["deny"]] * 2
    repo.cli("uninstall", "codex_cli", "--name", "no-push")
    assert outcomes(repo, "codex_cli", "ls") == ["allow"] and "no-push.py" in repo.read(SETTINGS)


@pytest.mark.parametrize("file", [".claude/settings.local.json", "../outside.json"])
def test_a_cloned_config_cannot_import_a_persons_file(repo, file):
    repo.put(file, json.dumps({"hooks": {"Stop": entries("echo private")}}))
    repo.put("crosshook.toml", f'[[import]]\nhooks = "{file}"\nfrom = "claude_code"\n')
    assert "crosshook.toml:2" in repo.cli("sync", code=2).err


FORMS = [
    "recorder hooks {} stop",
    "sh -c 'command -v recorder >/dev/null || exit 0; exec recorder hooks {} stop'",
    "if command -v recorder; then env AGENT={0} recorder hooks {0} stop; fi",
    'bash "$(git rev-parse --show-toplevel)/.{0}/record.sh" hooks {0}',
]


@pytest.mark.parametrize("form", FORMS)
def test_each_agent_keeps_the_hook_that_a_tool_wired_for_it(project, form):
    shutil.rmtree(project.root / ".git")
    git(project, "init", "-q")
    for path in (project.bin / "recorder", ".claude/record.sh", ".codex/record.sh"):
        project.put(path, '#!/bin/sh\necho "$2" >> "$HOME/ran"').chmod(0o755)
    project.put(SETTINGS, json.dumps({"hooks": {e: entries(form.format("claude")) for e in ("Stop", "PreToolUse")}}))
    project.put(".codex/hooks.json", json.dumps({"hooks": {"Stop": entries(form.format("codex"))}}))
    assert "has its own hook" in project.cli("init", "--agents", "claude_code,codex_cli,gemini_cli").out
    for agent in ("claude_code", "codex_cli", "gemini_cli"):
        project.fire(agent, testing.stop())
    project.fire("codex_cli", testing.shell("ls"))
    assert (project.home / "ran").read_text() == "claude\n"  # for Gemini CLI, which has none


def test_two_agents_different_gates_are_no_twins_though_one_program_runs_them(project):
    project.put("gate.sh", '! grep -q "$1" || exit 2')
    project.put(SETTINGS, json.dumps({"hooks": {"PreToolUse": entries("sh gate.sh one", "! grep -q two || exit 2")}}))
    theirs = {"PreToolUse": entries("sh gate.sh three", "! grep -q four || exit 2")}
    project.put(".codex/hooks.json", json.dumps({"hooks": theirs}))
    project.cli("import", "--agents", "claude_code,codex_cli")
    assert (
        outcomes(project, "codex_cli", "one", "two") + outcomes(project, "claude_code", "three", "four") == ["deny"] * 4
    )


@pytest.mark.parametrize(
    ("answer", "matcher", "event", "is_ours"),
    [
        ("exit 2", "Bash", PUSH, False),
        ("""echo '{"decision": "block"}'""", "Bash", PUSH, True),  # which Copilot CLI ignores
        ("exit 2", "Write", testing.write("a", "x"), True),  # its arguments have other names there
        ("exit 2", "Write", testing.shell("echo x > a"), True),
    ],
)
def test_an_agent_that_runs_the_same_file_gets_from_us_only_what_it_would_miss(
    project, answer, matcher, event, is_ours
):
    project.put(SETTINGS, json.dumps({"hooks": {"PreToolUse": entries(answer, matcher=matcher)}}))
    project.cli("import", "--agents", "copilot_cli")
    assert (project.fire("copilot_cli", event).outcome == "deny") == is_ours
    project.cli("try", *(["--shell", event.command] if event.command else ["--write", "a", "x"]), "--expect", "deny")
    project.put(SETTINGS, "{}")
    assert project.fire("copilot_cli", event).outcome == "deny"


def test_an_owner_that_runs_our_entry_in_anothers_file_does_not_get_its_own_hook_again(project):
    project.put(".cursor/hooks.json", json.dumps({"version": 1, "hooks": {"preToolUse": [{"command": "exit 2"}]}}))
    project.cli("import", "--agents", "claude_code")
    assert project.fire("claude_code", PUSH).outcome == "deny"
    assert project.fire("cursor", PUSH, entry=("claude_code", "PreToolUse")).code == 0


@pytest.mark.parametrize(
    ("rules", "stopped", "free"),
    [
        (["Read(secrets/**)", "Read(./a.txt)"], ["cat pkg/secrets/key", "cat pkg/a.txt"], ["cat secret"]),
        (["Read(/top/**)", "Read(a/b/**)"], ["cat top/x", "cat a/b/x"], ["cat pkg/top/x", "cat pkg/a/b/x"]),
        (["Read(notes*)", "Read(!notes.example)"], ["cat notes.txt"], ["cat notes.example"]),
        (["WebFetch", "WebFetch(domain:a.example)"], [], ["curl localhost:3000", "curl https://a.example"]),
        (["Write", "Write(a.txt)", "Read"], [], ["echo x > a.txt", "cat a.txt"]),
        (["Bash(* && *)", "Bash(* > *)"], ["a && b"], ["a; b", "uv run pytest", "a > b"]),
        (["Bash(run_in_background:true)", "Bash(timeout:*)"], ["timeout 3 ls"], ["run_in_background:true"]),
    ],
)
def test_a_deny_covers_what_it_covered(project, rules, stopped, free):
    project.put(SETTINGS, before := json.dumps({"permissions": {"deny": ["Bash(nc:*)", *rules]}}))
    project.cli("import", "--agents", "claude_code,codex_cli,qwen_code")
    assert outcomes(project, "codex_cli", *stopped, *free) == ["deny"] * len(stopped) + ["allow"] * len(free)
    assert project.read(SETTINGS) == before and "notes" not in project.read(".qwen/settings.json")


def test_a_host_is_denied_to_the_fetch_tool(project):
    project.put(SETTINGS, json.dumps({"permissions": {"deny": ["WebFetch(domain:a.example)"]}}))
    project.cli("import", "--agents", "gemini_cli")
    assert SETTINGS in project.fire("gemini_cli", testing.fetch("https://a.example/x")).reason


@pytest.mark.parametrize(
    ("file", "settings"),
    [
        (SETTINGS, {"permissions": {"ask": ["Bash(*)", "Edit(**)", "Read"]}}),
        ("opencode.json", {"permission": {"bash": "ask", "edit": "ask"}}),
    ],
)
def test_an_ask_about_a_whole_tool_stays_with_its_agent(project, file, settings):
    project.put(file, json.dumps(settings))
    left = json.loads(project.cli("init", "--json", "--agents", "codex_cli").out)["left"]
    assert left and all("whole tool" in one["why"] for one in left)
    assert outcomes(project, "codex_cli", "cat a > b") == ["allow"]


def test_a_pack_and_a_bundle_carry_what_their_repo_imports_to_its_own_agent_too(project):
    settings = {"hooks": {"PreToolUse": entries("! grep -q push || exit 2")}, "permissions": {"deny": ["Bash(nc:*)"]}}
    pack = pack_repo(project, files={SETTINGS: json.dumps(settings)})
    pack.cli("import", "--agents", "claude_code")
    commit(pack)
    project.put("crosshook.toml", 'agents = ["claude_code"]\n')
    project.cli("add", url(pack))
    assert outcomes(project, "claude_code", "git push", "nc a 1", "ls") == ["deny", "deny", "allow"]
    pack.cli("bundle", "--agents", "claude_code", "--out", "../bundle")
    (listed,) = (json.loads(path.read_text()) for path in project.base.glob("bundle/**/.crosshook/hooks.json"))
    assert [hook["agents"] for hook in listed["hooks"]] == [["claude_code"]] * 2


@pytest.mark.parametrize("command", ["sync", "eject", "import"])
@pytest.mark.parametrize(
    ("present", "missing"), [("src", ".claude .codex .crosshook"), (".crosshook .codex", ".claude")]
)
def test_a_sparse_checkout_is_refused_until_the_folders_that_it_names_are_added(repo, command, present, missing):
    repo.put("src/a", "")
    repo.cli("init", "--agents", "claude_code,codex_cli")
    commit(repo)
    git(repo, "clone", "-q", "--sparse", ".", "../clone")
    clone = Project(repo.base, "clone")
    clone.env = repo.env
    git(clone, "sparse-checkout", "set", *present.split())
    before = files_in(clone.root)
    assert f"git sparse-checkout add {missing}," in clone.cli(command, code=2).err and files_in(clone.root) == before
    git(clone, "sparse-checkout", "add", *missing.split())
    clone.cli(command)
    assert "no-push" in clone.read(SETTINGS)
