"""`install`, `sync`, `status` and `doctor` give one answer to whether an agent loads a gate."""

import json
import os
import re
import shlex

import pytest

from crosshook.adapters.registry import agent
from crosshook.reports.in_force.versions import is_too_old
from crosshook.rig import load_recipe, runnable_agents
from tests.support.binding import put_on_the_machine
from tests.support.cursor_files import CURSOR_FILES
from tests.support.git import commit, git, start
from tests.support.project import KEY_HANDLER, files_in
from tests.support.releases import unpack
from tests.support.windows import runs_the_rig

NO_TYPE = [{"hooks": [{"command": "true"}]}]
OBSTACLES = {
    'has the key "version"': ("codex_cli", {".codex/hooks.json": {"version": 1}}, {}),
    'no "type"': ("codex_cli", {".codex/hooks.json": {"hooks": {"Stop": NO_TYPE}}}, {}),
    "another entry at PreToolUse": ("claude_code", {".claude/settings.json": {"hooks": {"PreToolUse": NO_TYPE}}}, {}),
    "permissions.allow is not a list": ("claude_code", {".claude/settings.json": {"permissions": {"allow": "x"}}}, {}),
    "disableAllHooks in ~/cc/settings.json": (
        "claude_code",
        {"../home/cc/settings.json": {"disableAllHooks": True}},
        {"CLAUDE_CONFIG_DIR": "home/cc"},
    ),
    "managed-settings.d/50-lock.json": (
        "claude_code",
        {"../programs/ClaudeCode/managed-settings.d/50-lock.json": {"allowManagedHooksOnly": True}},
        {"ProgramFiles": "programs"},
    ),
    "ask your administrator": (
        "gemini_cli",
        {"../system.json": {"hooksConfig": {"enabled": False}}},
        {"GEMINI_CLI_SYSTEM_SETTINGS_PATH": "system.json"},
    ),
    "hooks.pre_tool_call in": (
        "hermes",
        {"../managed/config.yaml": {"hooks": {"pre_tool_call": []}}},
        {"HERMES_MANAGED_DIR": "managed"},
    ),
    "disabled-hooks": ("grok", {"../home/.grok/disabled-hooks": "project/crosshook:pre_tool_use[0]"}, {}),
    "the variable OPENCODE_PURE": ("opencode", {}, {"OPENCODE_PURE": True}),
}


def status(project, code, **options):
    return json.loads(project.cli("status", "--json", code=code, **options).out)


def arrange(project, files, variables=None):
    for name, value in files.items():
        project.put(name, json.dumps(value))
    project.env |= {name: "1" if at is True else str(project.base / at) for name, at in (variables or {}).items()}


@pytest.mark.parametrize("said", OBSTACLES)
def test_every_command_tells_of_what_turns_a_gate_off(project, said):
    agent, *world = OBSTACLES[said]
    arrange(project, *world)
    for output in (project.install(agent).out, project.cli("sync").out, project.cli("status", code=1).out):
        assert "none, not in force" in output
        assert said in output.replace("\\", "/")
    assert said.lower() in project.cli("doctor", code=1).out.lower().replace("\\", "/")


@pytest.mark.parametrize(
    ("agent", "files"),
    [
        ("claude_code", {".claude/settings.json": {"hooks": {"Stop": NO_TYPE}}}),
        ("qwen_code", {".qwen/settings.json": {"hooks": {"PreToolUse": NO_TYPE}}}),
        (
            "copilot_cli",
            {
                "../home/.copilot/settings.json": {"disableAllHooks": True},
                "../home/.copilot/config.json": {"trustedFolders": [os.path.abspath("/")]},
            },
        ),
        (
            "claude_code",
            {
                "../home/.claude/settings.json": {"disableAllHooks": True},
                ".claude/settings.json": {"disableAllHooks": False},
            },
        ),
    ],
)
def test_what_the_agent_puts_up_with_is_no_obstacle(project, agent, files):
    arrange(project, files)
    assert "not in force" not in project.install(agent).out
    assert [row["in_force"] for row in status(project, 0)["agents"]] == [True]


def test_status_lists_every_layer_with_its_lines_and_gaps_and_writes_nothing(project):
    assert "No hook or rule is wired" in project.cli("status").out
    project.install("goose")
    project.cli("guard", "init", "--agents", "droid")
    project.cli("permissions", "--rule", "deny:shell:curl *", "--agents", "droid", "--write")
    before = files_in(project.base)
    said = status(project, 0)
    users = (project.home / ".config/crosshook/crosshook.toml").read_text()
    declared = [one for one in said["declared"] if one["name"] not in ("undo", "redact")]
    assert [(one["layer"], one["kind"], one["name"], one["line"]) for one in declared] == [
        ("user", "hook", "guard", users.splitlines().index("[[hook]]") + 1),
        ("project", "hook", "my_handler", 4),
        ("project", "permission", "-", 12),
    ]
    assert [(row["agent"], row["layer"]) for row in said["agents"]] == [("droid", "user"), ("goose", "project")]
    assert "delegate" in said["agents"][1]["gaps"]
    assert files_in(project.base) == before
    assert "enforced (gaps: delegate" in project.cli("status").out


def test_trust_that_is_still_to_come_fails_only_status_and_only_where_the_agent_is(project):
    project.install("copilot_cli")
    status(project, 0)
    (project.home / ".copilot").mkdir()
    assert "trust the folder" in project.cli("sync").out
    assert "not in force yet" in project.cli("status", code=1).out
    arrange(project, {"../home/.copilot/config.json": {"trustedFolders": [str(project.root)]}})
    assert "trust the folder" not in project.cli("sync").out
    status(project, 0)


@pytest.mark.parametrize("name", ["crosshook.toml", ".factory/hooks.json", ".crosshook/hook.sh"])
def test_wiring_that_is_out_of_step_is_not_in_force(project, name):
    project.install("droid")
    project.put(name, project.read(name).replace("pre_tool", "prompt_submit") if "toml" in name else "{}")
    assert "run crosshook sync" in status(project, 1)["agents"][0]["steps"][0]


def test_a_lapsed_observer_is_no_lapsed_gate(project):
    arrange(project, {".factory/settings.json": {"hooksDisabled": True}})
    project.cli("install", "droid", "builtin:log")
    assert status(project, 0)["agents"][0]["in_force"] is False


def test_wiring_that_only_awaits_an_upgrade_is_in_force(project):
    said = status(unpack(project), 0)
    assert "upgrades the wiring from crosshook 0.1.0" in " ".join(said["notes"])
    assert "`all` now covers cline" in " ".join(said["notes"])


def test_a_hook_file_that_git_ignores_is_not_in_force_in_clones(project):
    start(project).put(".gitignore", ".claude/\n")
    assert "not in force in clones" in project.install("claude_code").out
    for command in ("status", "doctor"):
        assert "git add -f .claude/settings.json" in project.cli(command, code=1).out
    git(project, "add", "-f", ".claude/settings.json")
    status(project, 0)


def test_wiring_that_is_all_ignored_is_one_persons_own(project):
    start(project).put(".gitignore", ".claude/\ncrosshook.toml\n.crosshook/\n")
    assert "clones" not in project.install("claude_code").out


def test_in_a_worktree_codex_has_only_the_main_checkouts_entries(project):
    start(project).put("my_handler.py", KEY_HANDLER)
    commit(project)
    git(project, "worktree", "add", "-q", "-b", "feature", "../tree")
    said = project.cli("install", "codex_cli", "python3 my_handler.py", cwd="../tree").out
    assert "not in force  in a worktree it reads the main checkout's" in said
    commit(project, "../tree")
    git(project, "merge", "feature")
    state = f'[hooks.state."{project.root}/.codex/hooks.json:pre_tool_use:0:0"]\ntrusted_hash = "sha256:0"\n'
    project.put("../home/.codex/config.toml", f'[projects."{project.root}"]\ntrust_level = "trusted"\n{state}')
    assert status(project, 0, cwd="../tree")["agents"][0]["steps"] == []


@pytest.mark.parametrize(
    ("agent", "variable", "file"),
    [
        ("goose", "GOOSE_PATH_ROOT", ".agents/plugins/crosshook/hooks/hooks.json"),
        ("crush", "CRUSH_GLOBAL_CONFIG", "crush.json"),
        ("junie", "JUNIE_HOME", "config.json"),
    ],
)
def test_an_entry_follows_the_variable_that_moves_its_agent(project, agent, variable, file):
    arrange(project, {}, {variable: "moved"})
    project.cli("guard", "init", "--agents", agent)
    assert "crosshook:user" in (project.base / "moved" / file).read_text()


def test_vs_code_does_not_follow_copilots_home(project):
    arrange(project, {}, {"COPILOT_HOME": "moved"})
    project.cli("guard", "init", "--agents", "copilot_cli,vscode_copilot")
    assert [row["in_force"] for row in status(project, 1)["agents"]] == [True, False]


def test_an_entry_follows_the_active_hermes_profile(project):
    project.cli("guard", "init", "--agents", "hermes")
    project.put("../home/.hermes/profiles/work/config.yaml", "model: x\n")
    project.put("../home/.hermes/active_profile", "work\n")
    assert "it has no entry for" in project.cli("status", code=1).out
    assert 'profile "default" has no entry' in project.cli("sync", "--user").out
    assert "crosshook:user" in project.read("../home/.hermes/profiles/work/config.yaml")


def test_in_a_subfolder_status_says_who_misses_the_roots_wiring(project):
    project.install("claude_code,vscode_copilot,droid")
    project.cli("instructions", "--text", "Be brief.", "--agents", "aider")
    project.put("sub/file", "")
    status(project, 0)
    said = status(project, 1, cwd="sub")
    assert [row["agent"] for row in said["agents"] if not row["in_force"]] == ["claude_code", "vscode_copilot"]
    assert "aider does not get the instructions" in said["notes"][-1]
    project.cli("sync", "--bind")
    arrange(project, {"sub/.vscode/settings.json": {"chat.useCustomizationsInParentRepositories": True}})
    status(project, 0, cwd="sub")


@pytest.mark.parametrize("table", ['[[hook]]\ncommand = "builtin:log"', '[instructions]\ntext = "Mine."'])
def test_sync_in_a_package_never_hides_the_roots_policy(project, table):
    project.install("droid")
    project.put("pkg/crosshook.toml", f"{table}\n")
    assert "would hide its own" in project.cli("sync", cwd="pkg", code=2).err
    assert list(files_in(project.root / "pkg")) == ["crosshook.toml"]
    said = status(project, 0, cwd="pkg")
    assert (said["declared"][0]["name"], "never runs" in said["notes"][0]) == ("my_handler", True)


@pytest.mark.parametrize(
    ("name", "text", "overrides"),
    [
        (".opencode/opencode.json", '{"permission": {"bash": "allow"}}', True),
        (".opencode/opencode.json", '{"permission": {"bash": {"git *": "allow"}}}', False),
        ("opencode.json", '{"agent": {"build": {"permission": {"bash": {"mk*": "ask"}}}}}', True),
        ("opencode.json", '{"agent": {"build": {"permission": {"bash": {"*": "allow", "mkdir *": "deny"}}}}}', False),
        ("opencode.json", '{"agent": {"build": {"tools": {"bash": true}}}}', True),
        (".opencode/agents/helper.md", "---\npermission:\n  bash: allow\n---\nHelp.\n", True),
        (".opencode/agents/helper.md", "---\ndescription: Use when: x\npermission:\n  bash: allow\n---\n", True),
        ("../home/.config/opencode/opencode.json", '{"permission": {"bash": "allow"}}', False),
    ],
)
def test_a_later_layer_that_loosens_a_native_deny_is_named(project, name, text, overrides):
    project.put(name, text)
    words = ["--rule", "deny:shell:mkdir *", "--agents", "opencode", "--write"]
    assert (f"{name} overrides it" in project.cli("permissions", *words, code=int(overrides)).out) == overrides
    assert len(status(project, int(overrides))["problems"]) == overrides
    assert ("Everything is in sync" in project.cli("sync", "--check").out) != overrides


def test_rules_are_listed_and_their_agents_get_a_row(project):
    rule = '[[rule]]\nname = "{}"\nshell = "npm *"\nagents = ["droid"]\n'
    project.put("crosshook.toml", rule.format("a") + rule.format("b") + 'mode = "observe"\n')
    project.cli("sync")
    said = status(project, 0)
    assert [(one["name"], one["line"], one["observes"]) for one in said["declared"]] == [
        ("a", 1, False),
        ("b", 5, True),
    ]
    assert [(row["agent"], row["in_force"]) for row in said["agents"]] == [("droid", True)]


def test_a_pattern_that_hides_all_of_our_folder_is_undone_or_else_named(project):
    start(project).put(".git/info/exclude", ".crosshook\n")
    assert "git add -f .crosshook" in project.install("droid").out
    project.put(".gitignore", ".*\n!.factory/\n")
    assert "git add -f" not in project.cli("sync").out
    assert "!/.crosshook/" in project.read(".gitignore")


def test_an_agent_from_before_its_hooks_held_is_not_in_force(project):
    project.install("gemini_cli")
    project.put(project.home / ".gemini/trustedFolders.json", '{"/": "TRUST_FOLDER"}')
    package = project.base / "lib/node_modules/@google/gemini-cli"
    for version, code in (("0.9.12", 1), ("0.25.0", 1), (agent("gemini_cli").data["first_version"], 0), ("0.100.0", 0)):
        program = project.put(package / f"{version}.js", "")
        program.chmod(0o755)
        project.put(package / "package.json", json.dumps({"version": version}))
        (project.bin / "gemini").unlink(missing_ok=True)
        (project.bin / "gemini").symlink_to(program)
        assert ("upgrade Gemini CLI" in project.cli("status", code=code).out) == bool(code)
        assert ("not in force" in project.cli("doctor", code=code).out) == bool(code)


@runs_the_rig
def test_a_program_with_no_package_is_asked_for_its_version(project):
    put_on_the_machine(project, "codex_cli", version="codex-cli 0.101.0")
    assert "version 0.101.0 is installed" in project.install("codex_cli").out


def test_each_agent_that_can_be_run_has_a_first_version_no_later_than_its_pin():
    for name in set(runnable_agents()) - {"vscode_copilot"}:  # whose pin is that of code-server
        assert not is_too_old(agent(name), load_recipe(name).version) and is_too_old(agent(name), "0.0.1")


@pytest.mark.parametrize(
    ("name", "file", "text", "trusted"),
    [
        ("grok", ".grok/trusted_folders.toml", '[folders."{base}"]\ntrusted = true\n', False),
        ("grok", ".grok/trusted_folders.toml", '[folders."{root}"]\ntrusted = true\n', True),
        ("copilot_cli", ".copilot/settings.json", '{{"trustedFolders": ["{root}"]}}', False),
        ("copilot_cli", ".copilot/config.json", '{{"trustedFolders": ["{root}"]}}', True),
    ],
)
def test_trust_is_read_as_the_agent_reads_it(project, name, file, text, trusted):
    put_on_the_machine(project, name).install(name)
    project.put(project.home / file, text.format(base=project.base.as_posix(), root=project.root.as_posix()))
    status(project, int(not trusted))


@pytest.mark.parametrize(("text", "loads"), CURSOR_FILES.values(), ids=CURSOR_FILES)
def test_status_knows_when_cursor_drops_the_whole_file(project, text, loads):
    project.put(".cursor/hooks.json", text)
    project.install("cursor")
    assert status(project, int(not loads))["agents"][0]["in_force"] == loads


def test_cursor_follows_no_link_in_a_project(project):
    (project.root / ".cursor").symlink_to(project.put("shared/a", "").parent)
    project.install("cursor")
    assert "behind the link .cursor" in project.cli("status", code=1).out


def test_status_names_every_generated_file_that_git_ignores_and_its_advice_mends_that(project):
    start(project).put(".gitignore", ".mcp.json\n.claude/\nGEMINI.md\n")
    tables = (
        '[instructions]\ntext = "Hi."\n[[mcp]]\nname = "a"\ncommand = "a"\n[[command]]\nname = "my"\ntext = "Go."\n'
    )
    project.put("crosshook.toml", f'agents = ["claude_code", "gemini_cli"]\n{tables}[[rule]]\nshell = "npm *"\n')
    project.cli("sync")
    ignored = git(project, "ls-files", "--others", "--ignored", "--exclude-standard").split()
    said = project.cli("status", code=1).out
    assert len(ignored) > 2 and [name for name in ignored if name not in said] == []
    for names in re.findall(r"git add -f ([^;\n]+)", said):
        git(project, "add", "-f", *shlex.split(names))
    assert "git ignores" not in project.cli("status").out
