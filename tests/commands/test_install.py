import json
import shutil
import subprocess
import sys
import tomllib

import pytest

from crosshook import testing
from tests.support.project import KEY_HANDLER, Project, files_in

KEY = testing.write("notes.md", "AKIA0000")
SETTINGS = ".claude/settings.json"
THEIRS = '{"hooks": {"PreToolUse": [{"hooks": [{"type": "command", "command": "theirs"}]}]}, "model": "x"}'
SAVED = {
    "CRLF": b'{\r\n  "model": "x"\r\n}\r\n',
    "BOM": b'\xef\xbb\xbf{"model": "x"}\n',
    "tabs": b'{\n\t"env": {\n\t\t"A": "1"\n\t}\n}\n',
    "comments": b'// mine\n{\n  "model": "x" /* why */\n}\n',
    "no last newline": '{"name": "Zoë 日本"}'.encode(),
    "empty object": b"{}",
    "empty hooks": b'{"hooks": {}}',
    "zero bytes": b"",
    "their hook": THEIRS.encode(),
}


def hooks_of(project):
    return tomllib.loads(project.read("crosshook.toml"))["hook"]


@pytest.mark.parametrize("saved", SAVED)
def test_uninstall_gives_back_the_bytes_mode_and_link(project, saved):
    project.put("dotfiles/settings.json", SAVED[saved]).chmod(0o640)
    project.put("my_handler.py", KEY_HANDLER)
    (project.root / ".claude").mkdir()
    (project.root / SETTINGS).symlink_to("../dotfiles/settings.json")
    before = files_in(project.root)
    project.install("claude_code")
    installed = files_in(project.root)
    assert "Everything is in sync" in project.install("claude_code").out and files_in(project.root) == installed
    assert project.fire("claude_code", KEY).outcome == "deny"
    project.cli("uninstall", "all")
    assert files_in(project.root) == before


@pytest.mark.parametrize("toml", [b"\xef\xbb\xbf# ours\r\nversion = 1", b"", b"[[hook]] # one\ncommand = 'a.sh'\n\n"])
def test_a_handwritten_crosshook_toml_comes_back_too(project, toml):
    project.put("crosshook.toml", toml)
    project.install("claude_code")
    project.cli("uninstall", "all", "--name", "my_handler")
    assert (project.root / "crosshook.toml").read_bytes() == toml


def test_an_edit_made_in_between_stays(project):
    project.put(SETTINGS, '{\n  "model": "x"\n}\n')
    project.install("claude_code")
    project.put(SETTINGS, project.read(SETTINGS).replace('"x"', '"y"'))
    project.cli("uninstall", "claude_code")
    assert project.read(SETTINGS) == '{\n  "model": "y"\n}\n'


def test_a_broken_file_is_refused_by_name_and_line_with_nothing_written(project):
    project.put(".gemini/settings.json", '{\n  "a": 1\n  "b": 2\n}')
    before = files_in(project.base)
    assert ".gemini/settings.json:3:" in project.cli("install", "all,hermes", "python3 h.py", code=2).err
    assert files_in(project.base) == before


def test_eight_installs_at_once_lose_nothing(project):
    project.put(SETTINGS, THEIRS)
    command = [sys.executable, "-m", "crosshook", "install", "claude_code"]
    running = [subprocess.Popen([*command, f"python3 h{n}.py"], cwd=project.root, env=project.env) for n in range(8)]
    assert [each.wait() for each in running] == [0] * 8
    assert sorted(hook["name"] for hook in hooks_of(project)) == [f"h{n}" for n in range(8)]
    settings = json.loads(project.read(SETTINGS))
    assert settings["model"] == "x" and len(settings["hooks"]["PreToolUse"]) == 2
    project.cli("sync", "--check")


def test_a_dry_run_shows_the_diff_and_writes_nothing(project):
    project.put(SETTINGS, "{}\n")
    before = files_in(project.base)
    project.env["FORCE_COLOR"] = "1"
    coloured = project.cli("install", "claude_code", "python3 h.py", "--dry-run").out
    project.env["NO_COLOR"] = "1"
    plain = project.cli("install", "claude_code", "python3 h.py", "--dry-run").out
    assert "\x1b[32m+[[hook]]" in coloured and "\n-{}\n" in plain and "\x1b" not in plain
    assert files_in(project.base) == before


def test_the_same_name_is_updated_in_place_and_gains_agents(project):
    project.install("claude_code", KEY_HANDLER, "--timeout", "15", "--events", "pre_tool,stop")
    project.put("crosshook.toml", project.read("crosshook.toml").replace("= 15", "= 15  # slow"))
    settings = json.loads(project.read(SETTINGS))
    settings["hooks"]["PreToolUse"].append({"hooks": []})
    project.put(SETTINGS, json.dumps(settings))
    project.install("codex_cli", KEY_HANDLER, "--timeout", "60")
    (hook,) = hooks_of(project)
    assert (hook["agents"], hook["events"]) == (["claude_code", "codex_cli"], ["pre_tool", "stop"])
    assert "timeout = 60  # slow" in project.read("crosshook.toml")
    ours, theirs = json.loads(project.read(SETTINGS))["hooks"]["PreToolUse"]
    assert ours["hooks"][0]["timeout"] == 75 and theirs == {"hooks": []}


def test_one_agent_can_be_taken_out_of_all(project):
    project.install("all")
    project.cli("uninstall", "cursor")
    assert not (project.root / ".cursor").exists() and (project.root / SETTINGS).exists()
    assert "my_handler" in project.cli("uninstall", "all", "--name", "my_handlr", code=2).err


def test_codex_keeps_one_entry_whatever_the_hooks_are(project):
    project.install("codex_cli", KEY_HANDLER, "--on-error", "allow")
    first = project.read(".codex/hooks.json")
    project.install("codex_cli", KEY_HANDLER, "--tools", "shell", "--timeout", "99", name="other")
    assert project.read(".codex/hooks.json") == first


def test_a_matcher_uses_the_agents_own_tool_names(project):
    project.install("claude_code,gemini_cli", KEY_HANDLER, "--tools", "shell,mcp", "--mode", "observe")
    assert (
        json.loads(project.read(SETTINGS))["hooks"]["PreToolUse"][0]["matcher"] == "^(Bash|Monitor|PowerShell|mcp__.*)$"
    )
    assert "run_shell_command" in json.loads(project.read(".gemini/settings.json"))["hooks"]["BeforeTool"][0]["matcher"]


def test_a_clone_works_from_a_subfolder_under_any_name(project):
    project.put("hooks/gate.py", KEY_HANDLER)
    project.cli("install", "all", f"python3 {project.root}/hooks/gate.py")
    assert not any(str(project.base).encode() in (data or b"") for data, *_ in files_in(project.root).values())
    clone = Project(project.base, "my team's clone é")
    shutil.copytree(project.root, clone.root, dirs_exist_ok=True)
    shutil.rmtree(project.root)
    (clone.root / "web/app").mkdir(parents=True)
    assert clone.fire("codex_cli", KEY, cwd="web/app").reason == "no AWS keys in files"
    after_cd = {"cwd": "../home", "env": {"CLAUDE_PROJECT_DIR": str(clone.root)}}
    assert clone.fire("claude_code", KEY, **after_cd).reason == "no AWS keys in files"


def test_a_script_named_from_a_subfolder_is_stored_from_the_root(project):
    project.put("my hooks/gate.py", KEY_HANDLER)
    project.cli("install", "claude_code", "python3 gate.py --strict", cwd="my hooks")
    assert hooks_of(project)[0]["command"] == "python3 'my hooks/gate.py' --strict"
    assert project.fire("claude_code", KEY).reason == "no AWS keys in files"


def test_hooks_below_a_wired_repo_are_refused(project):
    project.install("codex_cli")
    (project.root / "sub").mkdir()
    assert "already wired" in project.cli("install", "codex_cli", "a.sh", "--repo", "sub", code=2).err


def test_the_rows_say_what_each_agent_lacks_and_what_is_left_to_do(project):
    said = json.loads(project.install("all", KEY_HANDLER, "--events", "pre_tool", "pre_compact", "--json").out)
    rows = {row["agent"]: row for row in said["agents"]}
    assert len(rows) == 29 and rows["zed"]["file"] is None and "no hooks" in rows["zed"]["steps"][0]
    assert rows["devin"]["lacks"] == ["pre_compact"] and list(rows["devin"]["grades"]) == ["pre_tool"]
    assert "/hooks" in rows["codex_cli"]["steps"][0]


def test_an_agent_with_no_hooks_is_named_with_the_reason(project):
    assert "no hooks" in project.cli("install", "aider", "a.sh", code=1).out
    assert files_in(project.root) == {}


def test_detected_wires_only_what_is_on_the_machine(project):
    (project.home / ".qwen").mkdir()
    (project.home / ".hermes").mkdir()
    project.install("detected")
    assert hooks_of(project)[0]["agents"] == ["hermes", "qwen_code"]


def test_windsurfs_entry_goes_in_the_file_that_is_in_force(project):
    project.put(".devin/hooks.json", '{"hooks": {"pre_read_code": [{"command": "theirs"}]}}')
    project.install("windsurf")
    assert not (project.root / ".windsurf").exists() and project.fire("windsurf", KEY).code == 2


@pytest.mark.parametrize("name", [SETTINGS, ".crosshook/launch.py", ".crosshook/crosshook.py"])
def test_check_finds_drift_and_sync_mends_it(project, name):
    project.install("claude_code")
    project.cli("sync", "--check")
    project.put(name, "{}")
    assert f"differs: {name}" in project.cli("sync", "--check", code=1).out and project.read(name) == "{}"
    project.cli("sync")
    project.cli("sync", "--check")


def test_another_script_with_the_same_stem_replaces_nothing_unasked(project):
    project.put("a/check.py", KEY_HANDLER)
    project.cli("install", "claude_code", "python3 a/check.py")
    assert "already runs a/check.py" in project.cli("install", "claude_code", "python3 b/check.py", code=2).err
    assert "no longer runs: python3 a/" in project.cli("install", "claude_code", "b/check.py", "--name", "check").out


def test_the_users_own_hook_keeps_the_version_that_its_file_needs(project):
    project.install("cursor")
    settings = json.loads(project.read(".cursor/hooks.json"))
    settings["hooks"]["stop"] = [{"command": "mine"}]
    project.put(".cursor/hooks.json", json.dumps(settings))
    project.cli("uninstall", "all")
    assert json.loads(project.read(".cursor/hooks.json")) == {"version": 1, "hooks": {"stop": [{"command": "mine"}]}}


def test_a_file_of_the_users_is_never_taken_for_our_plugin(project):
    project.put(".opencode/plugins/crosshook.js", "// mine")
    assert "we did not write it" in project.cli("install", "opencode", "a.sh", code=2).err


@pytest.mark.parametrize(
    ("agent", "name", "saved", "said"),
    [
        ("claude_code", SETTINGS, "{\n// mine\n}", ".claude/settings.json:2 has a comment"),
        ("codex_cli", ".codex/hooks.json", "\ufeff{}", ".codex/hooks.json:1 has a BOM"),
        ("claude_code", SETTINGS, '{"disableAllHooks": true}', "turned off by disableAllHooks"),
    ],
)
def test_an_entry_that_the_agent_will_not_load_earns_no_grade(project, agent, name, saved, said):
    project.put(name, saved)
    out = project.install(agent).out
    assert "none, not in force" in out and said in out and "enforced" not in out
    assert said in project.cli("doctor", code=1).out


def test_a_trailing_comma_is_refused_and_a_comment_that_the_agent_reads_is_fine(project):
    project.put(".gemini/settings.json", '{\n// mine\n"a": 1,\n}')
    assert "settings.json:3: a trailing comma" in project.cli("install", "gemini_cli", "a.sh", code=2).err
    project.put(".gemini/settings.json", '{\n// mine\n"a": 1\n}')
    assert "enforced" in project.install("gemini_cli").out


def test_the_home_folder_is_no_project(project):
    assert "use --user" in project.cli("install", "all", "a.sh", "--repo", project.home, code=2).err


def test_what_an_agent_cannot_do_as_asked_is_said(project):
    out = project.install(
        "windsurf,hermes,copilot_cli,vscode_copilot", KEY_HANDLER, "--tools", "shell,fetch", "--timeout", "400"
    ).out
    assert "has no event for fetch tools" in out and "allows hooks only 285 seconds" in out
    assert "share one entry" in project.cli("uninstall", "vscode_copilot").out
    project.install("windsurf", KEY_HANDLER, "--tools", "all")
    assert hooks_of(project)[0]["tools"] == []
