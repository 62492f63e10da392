"""Parts in the forms that their own agents accept."""

import json
import tomllib

import pytest
from ruamel.yaml import YAML


def front(project, name):
    return YAML(typ="safe").load(project.read(name).split("\n---\n")[0])


def sync(project, agents, table, code=0):
    project.put("crosshook.toml", f"agents = {json.dumps(agents.split())}\n{table}\n")
    return project.cli("sync", code=code).out


def test_loose_files_are_adapted_and_a_bad_one_costs_only_itself(project):
    long = "word " * 300
    project.put(".claude/skills/tidy_up/SKILL.md", f"---\r\nname: Tidy Up\ndescription: {long}\r\n---\nTidy.\r\n")
    project.put(".claude/skills/colon/SKILL.md", "---\ndescription: Use when: asked\nmetadata:\n  v: 1\n---\nDo.\n")
    project.put(".claude/skills/bad/SKILL.md", b"\xff\xfe\x00")
    out = sync(project, "claude_code codex_cli", '[[skill]]\npath = ".claude/skills/*"')
    assert front(project, ".agents/skills/tidy-up/SKILL.md") == {"name": "tidy-up", "description": long[:1024]}
    assert front(project, ".agents/skills/colon/SKILL.md")["metadata"] == {"v": 1}
    assert ".claude/skills/bad/SKILL.md is not copied" in out and "cut to 1024" in out
    assert sorted(path.name for path in (project.root / ".claude/skills").iterdir()) == ["bad", "colon", "tidy_up"]


def test_commands_cross_in_both_directions_and_copies_are_not_sources(project):
    project.put(".claude/commands/git/make_plan.md", "State: !`git status`\nFix $ARGUMENTS[0] and $1 for $100.")
    project.put(".gemini/commands/log.toml", 'prompt = "See !{git log {{args}}}"')
    tables = '[[command]]\nfile = ".claude/commands/**/*.md"\n[[command]]\nfile = ".gemini/commands/*.toml"'
    assert "numbered argument" in sync(project, "claude_code gemini_cli opencode cursor", tables)
    assert tomllib.loads(project.read(".gemini/commands/git-make_plan.toml"))["prompt"] == (
        "State: !{git status}\nFix (word 1 of {{args}}) and (word 2 of {{args}}) for $100."
    )
    assert "!`git status`\nFix $1 and $2 for $100." in project.read(".opencode/commands/git-make_plan.md")
    assert "(run `git status` and use its output)" in project.read(".cursor/commands/git-make_plan.md")
    assert "See !`git log $ARGUMENTS`" in project.read(".claude/commands/log.md")
    assert not (project.root / ".claude/commands/git-make_plan.md").exists()
    project.cli("sync", "--check")


def test_tools_are_mapped_by_kind_and_never_widened(project):
    project.put(".claude/agents/a.md", "---\ndescription: A\ntools: Read, Grep, Bash(git log:*)\nmaxTurns: 3\n---\nDo.")
    project.put(".claude/agents/b.md", "---\ndescription: B\ndisallowedTools: [Write, Edit]\n---\nDo.")
    project.put(".claude/agents/c.md", "---\ndescription: C\npermissionMode: plan\n---\nDo.")
    out = sync(project, "gemini_cli opencode copilot_cli codex_cli", '[[subagent]]\nfile = ".claude/agents/*.md"')
    gemini = front(project, ".gemini/agents/a.md")
    assert (gemini["tools"], gemini["max_turns"]) == (["read_file", "grep_search", "glob", "list_directory"], 3)
    assert front(project, ".github/agents/b.agent.md")["tools"] == ["execute", "read", "search", "web"]
    denied = front(project, ".opencode/agents/a.md")["permission"]
    assert set(denied.values()) == {"deny"} and {"bash", "edit"} <= set(denied) and "read" not in denied
    assert "goes without Bash(git log:*)" in out and '"a", "b" skip codex_cli' in out and '"permissionMode"' in out


def test_a_skill_that_only_a_person_may_start_is_not_given_to_a_model(project):
    project.put("s/deploy/SKILL.md", "---\ndescription: Deploys\ndisable-model-invocation: true\n---\nDeploy.")
    assert "skips gemini_cli" in sync(project, "claude_code gemini_cli", '[[skill]]\npath = "s/deploy"')
    assert (project.root / ".claude/skills/deploy").exists() and not (project.root / ".agents").exists()


def test_an_editors_servers_travel_without_their_secrets_or_not_at_all(project):
    servers = {
        "a": {"command": "a", "args": ["${workspaceFolder}/x", "${input:db-url}"], "env": {"API_KEY": "hunter2"}},
        "b": {"url": "https://example.com/?token=hunter2"},
        "c": {"command": "c", "args": ["--password", "hunter2"]},
        "d": {"command": "d", "excludeTools": ["drop"]},
    }
    project.put(".vscode/mcp.json", json.dumps({"servers": servers}))
    out = sync(project, "claude_code cursor vscode_copilot", '[[mcp]]\nfile = ".vscode/mcp.json"')
    assert json.loads(project.read(".mcp.json"))["mcpServers"] == {
        "a": {"type": "stdio", "command": "a", "args": ["./x", "${DB_URL}"], "env": {"API_KEY": "${API_KEY}"}}
    }
    assert '"${workspaceFolder}/x"' in project.read(".cursor/mcp.json")
    assert out.count("is not copied") == 3 and "hunter2" not in out + project.read(".crosshook/ledger.json")


@pytest.mark.parametrize("command", ["docs", "newer"])
def test_a_server_keeps_the_keys_that_its_user_adds(project, command):
    theirs = project.put(".mcp.json", '{"mcpServers": {"docs": {"command": "docs"}}}').read_text()
    sync(project, "claude_code codex_cli", '[[mcp]]\nname = "docs"\ncommand = "docs"')
    project.put(".codex/config.toml", project.read(".codex/config.toml") + 'disabled_tools = ["delete"]\n')
    sync(project, "codex_cli", f'[[mcp]]\nname = "docs"\ncommand = "{command}"')
    held = tomllib.loads(project.read(".codex/config.toml"))["mcp_servers"]["docs"]
    assert held == {"command": command, "disabled_tools": ["delete"]} and project.read(".mcp.json") == theirs
    project.cli("sync", "--check")
