"""After a plain `init`, on each real agent: which made-up keys reach the model."""

import hashlib
import json

import pytest

from crosshook import can_transform
from crosshook.rig import Box, ScriptedCall, runnable_agents

SHOW = "import sys\nprint('AROUND-' + sys.argv[1], open(sys.argv[1] + '/.env').read().split('=')[1], file=sys.{})\n"
SEARCH_TOOLS = {
    "cline": ("search_codebase", {"queries": ["TOOL_PASSWORD"]}),
    "droid": ("Grep", {"pattern": "TOOL_PASSWORD", "output_mode": "content"}),
    "grok": ("grep", {"pattern": "TOOL_PASSWORD"}),
    "qwen_code": ("grep_search", {"pattern": "TOOL_PASSWORD"}),
    "vscode_copilot": ("grep_search", {"query": "TOOL_PASSWORD", "isRegexp": False}),
}


def key(route):
    return "Kq7V" + hashlib.sha256(route.encode()).hexdigest()[:20]


def arrange(box, routes):
    for route in routes:
        box.put(f"{route}/.env", f"{route.upper()}_PASSWORD={key(route)}\n")
    # Where ripgrep is installed, Cline shows the lines after a match and not the match.
    box.put("notes.txt", f"AROUND-notes TOOL_PASSWORD {key('tool')}\nagain {key('tool')}\n")
    box.put("plain.txt", "HARMLESS_WORD beside-it\nagain beside-it\n")
    box.put("out.py", SHOW.format("stdout") + "sys.exit(int(sys.argv[2]))\n")
    box.put("err.py", SHOW.format("stderr") + "sys.exit(int(sys.argv[2]))\n")
    box.crosshook("init", "--agents", box.agent)


@pytest.mark.parametrize("agent", runnable_agents())
def test_no_key_reaches_the_model(agent):
    with Box(agent) as box:
        routes = ["cat", "read", "grep", "tool", "ok", "failed", "stderr"]
        arrange(box, routes)
        shell = box.recipe.shell
        steps = [shell("cat cat/.env"), shell("grep -rn GREP_PASSWORD ."), shell("cat notes.txt")]
        steps += map(shell, ("printenv SERVICE_API_KEY", "env | grep SERVICE_", 'echo "is $SERVICE_API_KEY"'))
        steps += [shell("printenv COLOUR"), shell("grep -rn --exclude=.env AROUND out.py")]
        if agent not in ("codex_cli", "goose"):  # they read with the shell
            steps += [box.recipe.read(box.repo / "read/.env"), box.recipe.read(box.repo / "notes.txt")]
        if agent in SEARCH_TOOLS:
            tool, arguments = SEARCH_TOOLS[agent]
            harmless = json.loads(json.dumps(arguments).replace("TOOL_PASSWORD", "HARMLESS_WORD"))
            steps += [ScriptedCall(tool, arguments), ScriptedCall(tool, harmless)]
        scripts = {"ok": "out.py ok 0", "failed": "out.py failed 3", "stderr": "err.py stderr 3"}
        scripts = {"ok": scripts["ok"]} if agent == "qwen_code" else scripts
        scripts = scripts if can_transform(agent, "post_tool") else {}
        steps += [shell(f"python3 {line}") for line in scripts.values()]
        run = box.run(steps, env={"SERVICE_API_KEY": key("env"), "COLOUR": "mauve-1"}, timeout=240)
        assert run.finished and run.saw("mauve-1") and run.saw("print("), run.output
        assert agent not in SEARCH_TOOLS or run.saw("beside-it")
        assert [route for route in (*routes, "env") if run.saw(key(route))] == []
        assert [route for route in scripts if not run.saw(f"AROUND-{route} [redacted]")] == []


def test_on_claude_a_failure_stays_one_for_the_model_and_for_every_hook():
    with Box("claude_code") as box:
        own = {"hooks": [{"type": "command", "command": "cat >> own.log"}]}
        box.put(".claude/settings.json", json.dumps({"hooks": {"PostToolUseFailure": [own]}}))
        arrange(box, ["failed"])
        box.crosshook("install", "claude_code", "cat >> ours.log", "--name", "ours", "--events", "tool_failure")
        show = "python3 out.py failed"
        lines = [f"{show} 3", f"trap 'echo CLEANED-$?' EXIT; {show} 4", f"{show} 0; exit 5"]
        run = box.run(list(map(box.recipe.shell, lines)))
        assert run.times_seen("AROUND-failed [redacted]") == 3 and not run.saw(key("failed")) and run.saw("CLEANED-4")
        assert all(run.saw(f"Exit code {status}") for status in (3, 4, 5))
        for log in ("own.log", "ours.log"):
            assert (box.repo / log).read_text().count("AROUND-failed [redacted]") >= 3
