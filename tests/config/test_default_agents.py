import json
import tomllib

LISTED = 'agents = ["claude_code", "codex_cli"]\n'
TABLES = """
[[hook]]
command = "builtin:permissions"
[[rule]]
shell = "npm publish *"
[[skill]]
name = "a"
description = "A"
text = "Do."
[instructions]
text = "Be brief."
[permissions]
rules = ["deny:shell:curl *"]
"""


def test_every_table_follows_the_list(project):
    project.put("crosshook.toml", LISTED + TABLES)
    project.cli("sync")
    made = {path.name for path in project.root.iterdir()} - {".git", ".crosshook", "crosshook.toml"}
    assert made == {".claude", ".codex", ".agents", "AGENTS.md"}
    compiled = json.loads(project.read(".crosshook/hooks.json"))
    lists = [hook["agents"] for hook in compiled["hooks"]] + [compiled["tables"]["permissions"]["agents"]]
    assert lists == [["claude_code", "codex_cli"]] * 3


def test_commands_follow_the_list_and_do_not_repeat_it(project):
    project.put("crosshook.toml", LISTED)
    project.cli("install", "builtin:log")
    project.cli("guard", "init", "--repo")
    assert project.read("crosshook.toml").count("agents") == 1
    project.cli("install", "claude_code", code=2)
    project.cli("install", "cursor", "--name", "log", "builtin:log")
    project.cli("uninstall", "codex_cli", "--name", "guard")
    listed = [set(hook["agents"]) for hook in tomllib.loads(project.read("crosshook.toml"))["hook"][:2]]
    assert listed == [{"claude_code", "codex_cli", "cursor"}, {"claude_code"}]


def test_a_mistyped_agent_names_its_line(project):
    project.put("crosshook.toml", 'version = 1\nagents = ["claud_code"]\n')
    assert "crosshook.toml:2" in project.cli("sync", code=2).err
