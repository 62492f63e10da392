import json
import tomllib

import pytest

from crosshook import testing
from tests.support.project import files_in


def imported(repo, *args):
    return json.loads(repo.cli("import", "--json", *args).out)


def config(repo):
    return tomllib.loads(repo.read("crosshook.toml"))


def declared(repo, kind, key="what"):
    listed = json.loads(repo.cli("status", "--json", code=None).out)["declared"]
    return [one[key] for one in listed if one["kind"] == kind]


def test_an_inline_hook_may_open_with_a_comment(project):
    entry = {"type": "command", "command": "# Don't push.\necho no pushing >&2; exit 2"}
    project.put(".claude/settings.json", json.dumps({"hooks": {"PreToolUse": [{"hooks": [entry]}]}}))
    assert imported(project, "--agents", "codex_cli")["left"] == []
    assert "no pushing" in project.fire("codex_cli", testing.shell("git push")).reason


def test_what_cannot_travel_is_listed_and_stays_and_a_second_run_changes_nothing(repo):
    before = files_in(repo.root)
    imported(repo, "--dry-run", "--agents", "cursor")
    assert files_in(repo.root) == before
    left = imported(repo, "--agents", "claude_code,cursor")["left"]
    assert [one["what"] for one in left] == [
        "the PreToolUse hook Is this safe?",
        "the PostToolUse hook true",
        "deny WebSearch",
    ]
    settings = json.loads(repo.read(".claude/settings.json"))
    assert settings["hooks"]["PreToolUse"][0]["hooks"][1] == {"type": "prompt", "prompt": "Is this safe?"}
    assert settings["hooks"]["PostToolUse"][0]["hooks"][0]["async"]
    after = files_in(repo.root)
    again = imported(repo)
    assert (again["imported"], again["changes"], again["left"], files_in(repo.root)) == ({}, [], left, after)


@pytest.mark.parametrize(
    ("file", "text", "rules"),
    [
        (
            ".claude/settings.json",
            '{"permissions": {"deny": ["mcp__gh__rm", "Edit(//etc/**)"]}}',
            ["deny:mcp:gh/rm", "deny:file_write:/etc/**"],
        ),
        (
            ".cursor/cli.json",
            '{"permissions": {"deny": ["Shell(rm)", "Shell(git:push*)"]}}',
            ["deny:shell:rm *", "deny:shell:git push*"],
        ),
        (
            ".codex/rules/a.rules",
            'prefix_rule(pattern=["git", ["push", "rm"]], decision="prompt")',
            ["ask:shell:git push *", "ask:shell:git rm *"],
        ),
        (".factory/settings.json", '{"commandDenylist": ["rm"]}', ["ask:shell:rm *"]),
        (".gemini/settings.json", '{"tools": {"exclude": ["run_shell_command(rm)"]}}', ["deny:shell:rm *"]),
        (".grok/config.toml", '[permission]\ndeny = ["MCPTool(gh__*)"]', ["deny:mcp:gh"]),
        (".devin/config.json", '{"permissions": {"ask": ["Exec(git push)"]}}', ["ask:shell:git push *"]),
        (".qwen/settings.json", '{"permissions": {"deny": ["WebFetch(a.example)"]}}', ["deny:network_fetch:a.example"]),
        (".vscode/settings.json", '{"chat.tools.terminal.autoApprove": {"rm": false, "ls": true}}', ["ask:shell:rm *"]),
        ("crush.json", '{"options": {"disabled_tools": ["bash"]}}', ["deny:shell"]),
        (
            "opencode.json",
            '{"permission": {"bash": {"*": "deny", "ls *": "allow", "rm *": "deny"}}}',
            ["deny:shell:rm *"],
        ),
    ],
)
def test_each_agents_rules_are_read(project, file, text, rules):
    project.put(file, text)
    imported(project, "--agents", "claude_code")
    assert declared(project, "permission") == rules


def test_personal_files_reach_no_tracked_file(repo):
    hooks = {"Stop": [{"hooks": [{"type": "command", "command": "echo private"}]}]}
    repo.put(".claude/settings.local.json", json.dumps({"hooks": hooks, "permissions": {"deny": ["Bash(private)"]}}))
    repo.put(".gitignore", "mine*\n.mcp.json\n")
    repo.put(".mcp.json", '{"mcpServers": {"a": {"command": "private"}}}')
    repo.put(".claude/skills/team/SKILL.md", "Shared.")
    for name in (
        "CLAUDE.local.md",
        ".claude/commands/mine.md",
        ".claude/rules/mine.md",
        ".claude/skills/team/mine.txt",
    ):
        repo.put(name, "private")
    before = files_in(repo.root)
    left = imported(repo, "--agents", "cursor")["left"]
    changed = {name: file[0] for name, file in files_in(repo.root).items() if file[0] and before.get(name) != file}
    assert ".cursor/skills/team/SKILL.md" in changed and sum("one person's" in one["why"] for one in left) == 6
    assert [name for name, data in changed.items() if b"private" in data and "/runtime-" not in name] == []


def test_instructions_rule_files_and_ignore_files_stay_the_source(repo):
    repo.put(".cursor/rules/ts.mdc", "---\r\nglobs: *.ts,src/**/*.{a,b}\r\nalwaysApply: false\r\n---\r\nUse types.\r\n")
    repo.put(".cursor/rules/picked.mdc", "---\ndescription: Rarely\n---\nOnly when asked.\n")
    repo.put(".cursorignore", "dump/\n")
    said = repo.cli("import", "--agents", "claude_code,cursor,codex_cli").out
    assert "picked.mdc is not copied" in said and "rule files for some paths skip codex_cli" in said
    assert '  - "*.ts"\n  - "src/**/*.{a,b}"\n' in repo.read(".claude/rules/crosshook-ts.md")
    assert len(list((repo.root / ".cursor/rules").iterdir())) == 2
    assert "Be brief." in repo.read("AGENTS.md") and config(repo)["guard"]["ignore_files"] == [".cursorignore"]


def test_a_plugins_folder_is_read_and_left_as_it_is(repo):
    repo.put("my plugin/.claude-plugin/plugin.json", '{"name": "p"}')
    repo.put("my plugin/no.sh", "#!/bin/sh\necho from the plugin >&2; exit 2").chmod(0o755)
    hooks = {"PreToolUse": [{"hooks": [{"type": "command", "command": '"${CLAUDE_PLUGIN_ROOT}/no.sh"'}]}]}
    repo.put("my plugin/hooks/hooks.json", json.dumps({"hooks": hooks}))
    repo.put("my plugin/commands/go.md", "Run ${CLAUDE_PLUGIN_ROOT}/go")
    repo.put("my plugin/.mcp.json", '{"s": {"command": "node", "args": ["${CLAUDE_PLUGIN_ROOT}/s.js"]}}')
    before = files_in(repo.root / "my plugin")
    counts = imported(repo, "--from", "my plugin", "--agents", "gemini_cli")["imported"]
    assert counts == {"hook": 1, "command": 1, "MCP server": 1} and files_in(repo.root / "my plugin") == before
    assert "from the plugin" in repo.fire("gemini_cli", testing.shell("ls")).reason
    assert "Run my plugin/go" in repo.read(".gemini/commands/go.toml")
    assert '"./my plugin/s.js"' in repo.read(".gemini/settings.json")
    assert not imported(repo, "--from", "my plugin")["changes"]


def test_a_broken_file_is_reported_and_the_rest_is_imported(repo):
    repo.put(".cursor/hooks.json", "{")
    found = imported(repo, "--agents", "claude_code")
    assert found["imported"]["hook"] == 2 and ".cursor/hooks.json" in [one["file"] for one in found["left"]]


def test_an_existing_config_keeps_its_reach(repo):
    repo.put("crosshook.toml", '# ours\n[[rule]]\nshell = "npm publish *"\n')
    imported(repo, "--agents", "claude_code")
    assert repo.read("crosshook.toml").startswith("# ours\n") and "agents" not in config(repo)
    assert config(repo)["import"][0]["agents"] == ["claude_code"]


def test_a_hook_that_is_switched_off_stays_off(project):
    hooks = [{"type": "command", "name": name, "command": f"./{name}.sh"} for name in ("on", "off")]
    project.put(".gemini/settings.json", json.dumps({"hooks": {"disabled": ["off"], "BeforeTool": [{"hooks": hooks}]}}))
    assert [one["why"] for one in imported(project)["left"]] == ["it is switched off"]
    assert declared(project, "hook", "name") == ["on"]


def test_a_cursor_hook_for_one_kind_of_call_keeps_its_matcher_and_stays_shut(project):
    project.put("no.sh", """#!/bin/sh\necho '{"permission": "deny"}'""").chmod(0o755)
    hooks = {"beforeShellExecution": [{"command": "./no.sh", "matcher": "push", "failClosed": True}]}
    project.put(".cursor/hooks.json", json.dumps({"version": 1, "hooks": hooks}))
    imported(project, "--agents", "claude_code")
    assert [project.fire("claude_code", testing.shell(each)).outcome for each in ("git push", "ls")] == [
        "deny",
        "allow",
    ]
    project.put("no.sh", "#!/bin/sh\nexit 1")
    assert project.fire("claude_code", testing.shell("git push")).outcome == "deny"


def test_a_hook_is_named_after_a_script_that_stands_in_quoted_text(project):
    entry = {"type": "command", "command": """bash -c 'exec "$(git rev-parse --show-toplevel)/hooks/check-it.sh"'"""}
    project.put(".claude/settings.json", json.dumps({"hooks": {"PreToolUse": [{"hooks": [entry]}]}}))
    imported(project)
    assert declared(project, "hook", "name") == ["check-it"]


def test_hooks_that_are_all_switched_off_are_not_switched_on_by_an_import(repo):
    settings = json.dumps({**json.loads(repo.read(".claude/settings.json")), "disableAllHooks": True})
    repo.put(".claude/settings.json", settings)
    repo.cli("import", "--agents", "codex_cli", code=None)
    assert "no-push" in repo.read(".claude/settings.json") and "no-push" not in repo.read("crosshook.toml")
