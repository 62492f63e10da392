"""No secret gets into what sync writes, and a copy is never more readable than its source."""

import json
import os

import pytest

from tests.support.windows import has_modes

TOKEN = "Kq7Vd92mXw41LpZ8Tz1KHn4Rw8Tz1Kc6"


def holders(project, text):
    files = (path for path in project.root.rglob("*") if path.is_file() and text.encode() in path.read_bytes())
    return {path.relative_to(project.root).as_posix(): path.stat().st_mode & 0o077 for path in files}


@pytest.fixture(autouse=True)
def usual_umask():
    before = os.umask(0o022)
    yield
    os.umask(before)


@has_modes
def test_copies_of_a_private_file_are_private_and_no_others(project):
    hook = {"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "echo PRIVATE"}]}]}}
    for name, text in {
        ".mcp.json": json.dumps({"mcpServers": {"c": {"command": "run", "args": ["PRIVATE"]}}}),
        "CLAUDE.md": "PRIVATE\n",
        ".claude/settings.json": json.dumps(hook),
        ".claude/skills/a/SKILL.md": "---\nname: a\ndescription: PUBLIC\n---\nText\n",
        ".claude/skills/a/notes.txt": "PRIVATE\n",
    }.items():
        project.put(name, text)
        (project.root / name).chmod(0o600 if "PRIVATE" in text else 0o644)
    project.cli("init", "--agents", "claude_code", "codex_cli", "gemini_cli")
    private = holders(project, "echo PRIVATE") | holders(project, '"PRIVATE"') | holders(project, "PRIVATE\n")
    private = {name: mode for name, mode in private.items() if "/runtime-" not in name}
    assert len(private) > 8 and not any(private.values()), private
    public = holders(project, "description: PUBLIC")
    assert len(public) > 1 and all(public.values())


@pytest.mark.parametrize("address", [f"https://mcp.example/s/{TOKEN}/mcp", f"https://{TOKEN}@mcp.example/mcp"])
def test_a_server_with_a_token_in_its_address_stays_in_its_own_file(project, address):
    project.put(".mcp.json", json.dumps({"mcpServers": {"c": {"type": "http", "url": address}}}))
    said = project.cli("init", "--agents", "claude_code", "codex_cli")
    assert list(holders(project, TOKEN)) == [".mcp.json"] and TOKEN not in said.out + said.err


@pytest.mark.parametrize("login", [TOKEN, f"me:{TOKEN}", f"me@example.com:{TOKEN}"])
def test_a_pack_with_a_token_in_its_address_is_refused(project, login):
    project.put("crosshook.toml", 'agents = ["claude_code"]\n')
    said = project.cli("add", f"https://{login}@git.invalid/policy", code=2).err
    assert "credential helper" in said and TOKEN not in said and not holders(project, TOKEN)
