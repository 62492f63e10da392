"""What `import` took from Claude Code, on the real agents."""

import json
import shutil

import pytest

from crosshook.rig import Box
from crosshook.rig.script import ScriptedCall
from crosshook.runtime.codec.dialect import load

SUBAGENT = "---\nname: auditor\ndescription: Audits things\ntools: Read, Grep\n---\nYou audit.\n"
HOOK = 'cat >> "$CLAUDE_PROJECT_DIR/calls"; ! tail -n 1 "$CLAUDE_PROJECT_DIR/calls" | grep -q forbidden || exit 2'


@pytest.mark.parametrize("agent", ["claude_code", "codex_cli", "copilot_cli", "gemini_cli", "grok", "opencode"])
def test_an_imported_hook_blocks_and_runs_once_a_call(agent):
    with Box(agent) as box:
        entry = {"matcher": "Bash", "hooks": [{"type": "command", "command": HOOK}]}
        box.put(".claude/settings.json", json.dumps({"hooks": {"PreToolUse": [entry]}}))
        box.crosshook("import", "--agents", agent)
        run = box.run([box.recipe.shell("touch fine"), box.recipe.shell("touch forbidden")])
        assert (box.repo / "fine").exists() and not (box.repo / "forbidden").exists(), run.output
        assert (box.repo / "calls").read_text().count('"tool_input"') == 2


def delegation(box):
    if box.agent == "gemini_cli":
        return ScriptedCall("invoke_agent", {"agent_name": "auditor", "prompt": "help"})
    call = box.recipe.delegate("help")
    call.args["agent_type" if box.agent == "copilot_cli" else "subagent_type"] = "auditor"
    return call


@pytest.mark.parametrize("agent", ["copilot_cli", "gemini_cli", "kimi_code", "opencode", "qwen_code"])
def test_an_imported_subagent_has_only_the_tools_that_it_was_given(agent):
    with Box(agent) as box:
        box.put(".claude/agents/auditor.md", SUBAGENT)
        box.crosshook("import", "--agents", agent)
        if agent == "gemini_cli":  # a project's subagents wait for a person's consent, which a headless run cannot give
            shutil.copytree(box.repo / ".gemini/agents", box.home / ".gemini/agents")
        run = box.run([delegation(box)])
        asked = [request for request in run.turns if "You audit." in request.text]
        assert asked, run.output
        tools = [each for tool in asked[0].body["tools"] for each in tool.get("functionDeclarations", [tool])]
        offered = {tool.get("function", tool)["name"] for tool in tools}
        kinds = {load(agent).tools[name]["kind"] for name in offered if name in load(agent).tools}
        assert kinds == {"read", "search"}, offered
