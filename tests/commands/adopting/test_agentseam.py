"""The entries have the shape that agentseam 0.3.5's `install` writes."""

import json

from crosshook import testing
from tests.support.project import KEY_HANDLER

MARK = {"_agentseam": "agentseam"}
MINE = {"matcher": "Bash", "hooks": [{"type": "command", "command": "python3 my_handler.py --mine"}]}


def theirs(command):
    return {"hooks": [{"type": "command", "command": command, **MARK}], **MARK}


def test_install_offers_and_then_takes_out_only_what_it_stands_in_for(project):
    same, other = theirs("python3 my_handler.py"), theirs("python3 other.py")
    project.put(".claude/settings.json", json.dumps({"hooks": {"PreToolUse": [MINE, same, other], "Stop": [same]}}))
    project.put(".agents/hooks.json", json.dumps({"agentseam": {"PreToolUse": [same]}}))
    unwired = project.put(".gemini/settings.json", json.dumps({"hooks": {"BeforeTool": [same]}}))
    agents = "claude_code,antigravity"

    assert "--replace-agentseam" in project.install(agents).out
    assert "Would take" in project.install(agents, KEY_HANDLER, "--replace-agentseam", "--dry-run").out
    assert same in json.loads(project.read(".claude/settings.json"))["hooks"]["PreToolUse"]

    project.install(agents, KEY_HANDLER, "--replace-agentseam")
    project.cli("sync", "--check")
    project.cli("uninstall", "all")
    assert json.loads(project.read(".claude/settings.json")) == {"hooks": {"PreToolUse": [MINE, other], "Stop": [same]}}
    assert "agentseam" not in project.read(".agents/hooks.json")
    assert "_agentseam" in unwired.read_text()


def test_install_names_the_entries_that_stay_while_its_own_are_not_in_force(project):
    hooks = {"PreToolUse": [theirs("python3 my_handler.py")]}
    project.put(".claude/settings.json", json.dumps({"disableAllHooks": True, "hooks": hooks}))
    project.put(".agents/hooks.json", json.dumps({"agentseam": hooks}))

    said = " ".join(project.install("claude_code,antigravity", KEY_HANDLER, "--replace-agentseam").out.split())
    assert "Took agentseam's entries out of .agents/hooks.json." in said
    assert "agentseam's entries stay in .claude/settings.json, since" in said
    assert "_agentseam" in project.read(".claude/settings.json")


def test_a_hook_that_only_observes_replaces_nothing(project):
    project.put(".claude/settings.json", json.dumps({"hooks": {"PreToolUse": [theirs("python3 my_handler.py")]}}))
    project.install("claude_code", KEY_HANDLER, "--mode", "observe", "--replace-agentseam")
    assert "_agentseam" in project.read(".claude/settings.json")


def test_the_entries_of_agents_with_home_config_only_are_offered_too(project):
    def table(event, command):
        return f'[[hooks]]\nevent = "{event}"\ncommand = "{command}"\n'

    def block(*tables):
        return "# >>> agentseam >>> agentseam\n" + "\n".join(tables) + "# <<< agentseam <<< agentseam\n"

    script = "python3 my_handler.py"
    mine, gate, stop = table("PreToolUse", f"{script} --mine"), table("PreToolUse", script), table("Stop", script)
    kimi = project.put(project.home / ".kimi-code/config.toml", mine + block(gate, stop))
    junie = project.put(project.home / ".junie/config.json", json.dumps({"hooks": {"PreToolUse": [theirs(script)]}}))

    offer = project.install("junie,kimi_code").out
    assert "~/.junie/config.json, ~/.kimi-code/config.toml" in offer and "for every repo" in offer
    project.install("junie,kimi_code", KEY_HANDLER, "--replace-agentseam")
    assert kimi.read_text().startswith(mine + block(stop)) and "_agentseam" not in junie.read_text()
    project.install("kimi_code", KEY_HANDLER, "--events", "pre_tool,stop", "--replace-agentseam")
    assert "agentseam" not in kimi.read_text().replace(str(project.base), "")
    assert project.fire("kimi_code", testing.write("a", "AKIA0000")).outcome == "deny"
    project.cli("uninstall", "all")
    assert kimi.read_text().strip() == mine.strip()
