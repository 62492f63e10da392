import json
import subprocess
import tomllib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from ruamel.yaml import YAML

from crosshook.parts import Prompt, Server, render_prompt, render_server
from tests.support.bundles import PART_FILES, PARTS
from tests.support.project import Project, files_in

TEXT = st.text(st.characters(codec="utf-8", exclude_characters="\0"), min_size=1, max_size=20)
REMOTE = '[[mcp]]\nname = "web"\nurl = "https://example.com/mcp"\nheaders = { Authorization = "Bearer ${TOKEN}" }\n'


@pytest.fixture
def project(tmp_path):
    project = Project(tmp_path)
    for name, text in PART_FILES.items():
        project.put(name, text)
    return project


def test_parts_go_beside_the_users_own_and_leave_without_a_trace(project):
    project.put(".mcp.json", '{\r\n  // mine\r\n  "mcpServers": {"own": {"command": "x"}}\r\n}\r\n')
    project.put(".claude/skills/own/SKILL.md", "mine")
    project.put("crosshook.toml", "version = 1\n")
    before = files_in(project.root)
    project.put("crosshook.toml", PARTS)
    project.env["MY_TOKEN"] = "the-value"
    project.cli("sync")
    assert '"own"' in project.read(".mcp.json") and "t-${MY_TOKEN}" in project.read(".mcp.json")
    assert "t-{env:MY_TOKEN}" in project.read("opencode.json") and "${env:MY_TOKEN}" in project.read(".cursor/mcp.json")
    assert not any(b"the-value" in (data or b"") for data, _, _ in files_in(project.root).values())
    assert project.read(".agents/skills/release/steps.txt") == "tag\n"
    project.cli("sync", "--check")
    project.put("skills/release/steps.txt", "other\n")
    assert ".agents/skills/release/steps.txt" in project.cli("sync", "--check", code=1).out
    project.put("skills/release/steps.txt", "tag\n")
    project.put("crosshook.toml", "version = 1\n")
    project.cli("sync")
    assert files_in(project.root) == before


def test_an_original_in_an_agents_own_folder_is_never_ours(project):
    original = project.put(".claude/skills/own/SKILL.md", "\ufeff---\r\ndescription: Use when: asked\r\n---\r\nDo.\r\n")
    data = original.read_bytes()
    project.put("crosshook.toml", '[[skill]]\npath = ".claude/skills/own"\n')
    project.cli("sync")
    assert 'name: own\ndescription: "Use when: asked"' in project.read(".agents/skills/own/SKILL.md")
    project.put("crosshook.toml", "version = 1\n")
    project.cli("sync")
    assert original.read_bytes() == data


def test_a_token_in_a_header_stays_a_reference(project):
    project.put("crosshook.toml", REMOTE)
    assert "goose" in project.cli("sync").out
    assert tomllib.loads(project.read(".codex/config.toml"))["mcp_servers"]["web"]["bearer_token_env_var"] == "TOKEN"
    assert json.loads(project.read(".qwen/settings.json"))["mcpServers"]["web"]["httpUrl"] == "https://example.com/mcp"
    project.put("crosshook.toml", REMOTE + 'agents = ["goose"]\n')
    project.cli("sync", code=1)


def test_a_subagent_is_not_given_to_an_agent_that_would_drop_its_limits(project):
    project.put("auditor.md", "---\ndescription: Audits\ntools: Read\n---\nAudit.\n")
    project.put("crosshook.toml", '[[subagent]]\nfile = "auditor.md"\nagents = ["claude_code", "cursor"]\n')
    assert "skips cursor" in project.cli("sync", code=1).out
    assert "tools: Read" in project.read(".claude/agents/auditor.md") and not (project.root / ".cursor").exists()


@pytest.mark.parametrize(
    ("config", "said"),
    [
        ('[[skill]]\npath = "../home"', "outside the project"),
        ('[[skill]]\nname = "a"\ntext = "x"', "description"),
        ('[[command]]\nname = "../a"\ntext = "x"', "cannot name a command"),
        ('[[command]]\nname = "a"\ntext = "x"\n' * 2, "already"),
        ('[[mcp]]\nname = "a"', '"command" or "url"'),
        ('[[mcp]]\nname = "a"\ncommand = "npx server"', "program alone"),
        ('[[mcp]]\nname = "a"\ncommand = "x"\nargs = ["${A:-b}"]', "${NAME}"),
        ('[[mcp]]\nname = "a"\ncommand = "x"\nenv = { A = "ghp_' + "a" * 36 + '" }', "holds a secret"),
    ],
)
def test_bad_input_names_its_line_and_writes_nothing(project, config, said):
    project.put("crosshook.toml", config)
    before = files_in(project.root)
    error = project.cli("sync", code=2).err
    assert said in error and "crosshook.toml:" in error and files_in(project.root) == before


@settings(derandomize=True, max_examples=60, deadline=None)
@given(TEXT)
def test_any_text_stays_text_in_a_prompt_file(text):
    prompt = Prompt(kind="subagent", name="no", agents=(), description=text, text=text)
    assert tomllib.loads(render_prompt(prompt, {"form": "toml"}).decode())["prompt"] == text
    front = render_prompt(prompt, {}).decode().split("\n---\n")[0]
    assert YAML(typ="safe").load(front) == {"name": "no", "description": text}


@settings(derandomize=True, max_examples=30, deadline=None)
@given(TEXT.filter(lambda text: "${" not in text))
def test_a_shell_fills_in_references_and_nothing_else(text):
    argv = ("sh", "-c", 'printf %s "$1|$2|$B"', "sh", text, f"{text}${{A}}")
    server = Server(kind="mcp", name="s", agents=(), transport="stdio", argv=argv, env={"B": f"${{A}}{text}"})
    entry = render_server(server, {"inherits": True})
    done = subprocess.run([entry["command"], *entry["args"]], env={"A": "a 'b"}, capture_output=True, check=True)
    assert done.stdout.decode() == f"{text}|{text}a 'b|a 'b{text}"
