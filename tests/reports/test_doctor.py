import datetime
import json

import pytest

from crosshook.runtime import grades
from tests.support.faults import FAULTS, SECRET
from tests.support.project import files_in
from tests.support.windows import WINDOWS

SETTINGS = ".claude/settings.json"
LAYERS = {"pack": "../acme/crosshook.toml", "package": "api/crosshook.toml", "local": "crosshook.local.toml"}


def findings(project, code):
    said = json.loads(project.cli("doctor", "--json", code=code).out)["findings"]
    assert all(finding["fix"] for finding in said)
    return "\n".join(f"{finding['level']}: {finding['what']} {finding['detail']}" for finding in said)


def change_settings(project, change):
    settings = json.loads(project.read(SETTINGS))
    change(settings)
    project.put(SETTINGS, json.dumps(settings))


def add_entry(entry):
    return lambda project: change_settings(project, lambda settings: settings["hooks"]["PreToolUse"].append(entry))


def stub_python(project):
    project.lose_python()
    project.put(project.bin / "python3", "#!/bin/sh\nexit 49\n").chmod(0o755)


def noisy_shell(project):
    shell = project.put(*(("shell.cmd", "@echo ready\n") if WINDOWS else ("shell", "#!/bin/sh\necho ready\n")))
    shell.chmod(0o755)
    project.env["SHELL"] = str(shell)


SABOTAGE = {
    "drift": lambda project: project.put(SETTINGS, "{}"),
    "my_handler.py is missing": lambda project: (project.root / "my_handler.py").unlink(),
    f"KeyError: '{SECRET}'": lambda project: project.put("my_handler.py", FAULTS["exception"][0]),
    "the launcher does not start": stub_python,
    "does not block": lambda project: project.put(
        *((".crosshook/hook.ps1", "exit") if WINDOWS else (".crosshook/hook.sh", "exit 75"))
    ),
    "turned off by disableAllHooks": lambda project: project.put(
        ".claude/settings.local.json", '{"disableAllHooks": true}'
    ),
    'has no "hooks" list': add_entry({"type": "command", "command": "theirs"}),
    "double wiring": add_entry({"hooks": [{"type": "command", "command": "python3 my_handler.py"}]}),
    ".claude/settings.json:1": lambda project: project.put(SETTINGS, "{,"),
    "prints text as it starts": noisy_shell,
}


def test_healthy_wiring_has_no_problem_and_nothing_is_changed(project):
    project.install("claude_code,windsurf,antigravity,junie,opencode")
    before = files_in(project.base)
    assert "No problems" in project.cli("doctor").out
    assert files_in(project.base) == before


@pytest.mark.parametrize("said", SABOTAGE)
def test_sabotage_is_a_problem(project, said):
    project.install("claude_code")
    SABOTAGE[said](project)
    assert said in findings(project, 1).partition("\nnote: ")[0]


def test_what_does_not_break_a_hook_is_a_note(project, monkeypatch):
    project.install("claude_code")
    project.cli("install", "claude_code", "python3 my_handler.py", "--user")
    add_entry({"matcher": "bash", "hooks": [{"type": "command", "command": "theirs"}]})(project)
    (project.home / ".crosshook-pause").touch()
    recorded = datetime.date.fromisoformat(grades.cell("claude_code", "pre_tool").date)
    monkeypatch.setattr(grades, "STALE_AFTER_DAYS", (datetime.date.today() - recorded).days - 1)
    said = findings(project, 0)
    for note in ("paused for 60", "fits no tool", "cancel or bypass a rewrite", "runs twice", "days old"):
        assert note in said


def test_codex_is_not_trusted_until_the_folder_and_the_hook_are(project):
    project.install("codex_cli")
    settings = project.home / ".codex/config.toml"
    settings.parent.mkdir()
    assert "installed, not trusted: the folder" in findings(project, 1)
    settings.write_text(f'[projects.{json.dumps(str(project.root))}]\ntrust_level = "trusted"\n')
    assert "not trusted: the hook at PreToolUse" in findings(project, 1)
    key = json.dumps(f"{project.root / '.codex/hooks.json'}:pre_tool_use:0:0")
    state = f'[hooks.state.{key}]\ntrusted_hash = "sha256:0"\n'
    settings.write_text(settings.read_text() + state)
    assert "trusted" not in findings(project, 0)


@pytest.mark.parametrize(
    ("agent", "file", "accepted"),
    [
        ("gemini_cli", ".gemini/trustedFolders.json", lambda project: {str(project.home): "TRUST_PARENT"}),
        ("copilot_cli", ".copilot/config.json", lambda project: {"trustedFolders": [str(project.root)]}),
        (
            "claude_code",
            ".claude.json",
            lambda project: {"projects": {str(project.root): {"hasTrustDialogAccepted": True}}},
        ),
        (
            "hermes",
            ".hermes/shell-hooks-allowlist.json",
            lambda project: {
                "approvals": [{"event": "pre_tool_call", "command": project.command("hermes", "pre_tool_call")}]
            },
        ),
    ],
)
def test_trust_is_read_from_the_agents_own_record(project, agent, file, accepted):
    project.install(agent)
    assert "not trusted" in findings(project, None)
    project.put(project.home / file, json.dumps(accepted(project)))
    assert "not trusted" not in findings(project, 0)


def test_a_stale_or_damaged_binding_is_a_problem(project):
    project.install("kimi_code")
    (project.home / ".kimi-code/config.toml").write_text("")
    assert "bound entries in your home have drifted" in findings(project, 1)
    project.put("my_handler.py", "# pulled\n" + project.read("my_handler.py"))
    assert "my_handler.py has changed since you accepted it" in findings(project, 1)


def test_a_plugin_with_the_same_hook_is_a_note(project):
    project.install("claude_code")
    listed = {**json.loads(project.read(".crosshook/hooks.json")), "scope": "plugin"}
    project.put(project.home / ".claude/plugins/cache/policy/hooks.json", json.dumps(listed))
    assert 'also has hook "my_handler"' in findings(project, 0)


def test_the_users_own_hooks_are_checked_from_any_project(project):
    project.install("claude_code")
    project.cli("install", "claude_code", "python3 gone.py", "--user")
    assert "gone.py is missing" in findings(project, 1)


@pytest.mark.parametrize(
    "root", ['"$CLAUDE_PROJECT_DIR"', "${CLAUDE_PROJECT_DIR}", '"$(git rev-parse --show-toplevel)"']
)
def test_a_script_that_is_named_from_the_root_is_found(project, root):
    script = project.put("stop.sh", "#!/bin/sh\n")
    project.cli("install", "claude_code", f"{root}/stop.sh", "--protocol", "claude_code", "--events", "stop")
    assert "./stop.sh is not executable" in findings(project, 1)
    assert "chmod +x stop.sh" in project.cli("doctor", code=1).out
    script.chmod(0o755)
    assert "problem" not in findings(project, 0)


def add_layer(project, layer, text):
    project.put("crosshook.toml", 'agents = ["claude_code"]\nfolders = ["ap*"]\n[[rule]]\nshell = "make *"\n')
    project.put(LAYERS[layer], text)
    project.cli(*(("add", "../acme") if layer == "pack" else ("sync",)), code=None)


@pytest.mark.parametrize("layer", LAYERS)
def test_a_webhook_is_checked_in_any_layer(project, layer):
    add_layer(project, layer, '[[hook]]\ncommand = "builtin:notify"\n[notify]\nwebhook_env = "HOOK_URL"\n')
    assert "HOOK_URL holds no webhook address" in findings(project, None)


@pytest.mark.parametrize("layer", LAYERS)
def test_a_guards_head_is_checked_in_any_layer(project, layer):
    add_layer(project, layer, '[[hook]]\ncommand = "builtin:guard"\n')
    project.cli("guard", "health")
    project.cli("remove", "acme", code=0 if layer == "pack" else 2)
    add_layer(project, layer, '[[hook]]\ncommand = "builtin:guard"\n[guard]\nheads = ["judgement", "risk"]\n')
    assert "the guard's risk head" in findings(project, 1)
    assert "tirith" in project.cli("guard", "health", code=1).out


def test_a_hook_in_a_pack_of_the_projects_and_of_the_users_is_a_note(project):
    add_layer(project, "pack", '[[hook]]\nname = "same"\ncommand = "sh -c :"\n')
    project.put("../home/.config/crosshook/crosshook.toml", 'agents = ["claude_code"]\n')
    project.cli("add", "../acme", "--user")
    assert 'hook "same" is in the project and your user config' in findings(project, None)
