"""Whatever a line of an agent's transcript holds, `replay` goes on to the next call."""

import json
from pathlib import Path

import pytest

from crosshook.adapters.registry import agent
from crosshook.audit import Filter
from crosshook.reports.replay.history import History, calls_in
from crosshook.runtime.codec.events import event_of
from crosshook.runtime.transcripts import Transcript
from tests.support.mangling import mangled

GIVEN = {"command": "ls"}
WHEN = {"timestamp": "2026-01-01T00:00:00Z"}


def codex_item(**item):
    return {**WHEN, "payload": {"type": "item_completed", "item": {"id": "exec-1", **item}}}


def blocks(**block):
    return {**WHEN, "cwd": "/r", "message": {"content": [{"id": "1", **block}]}}


LINES = [
    ("claude_code", blocks(type="tool_use", name="Bash", input=GIVEN)),
    ("cursor", blocks(type="tool_use", name="CallMcpTool", input={"server": "a", "toolName": "b", "arguments": {}})),
    ("cursor", blocks(type="tool_use", name="Shell", input={**GIVEN, "working_directory": "a"})),
    ("pi", blocks(type="toolCall", name="bash", arguments=GIVEN)),
    ("codex_cli", {"payload": {"type": "function_call", "name": "shell", "arguments": {"cmd": ["a"], "workdir": "b"}}}),
    ("codex_cli", codex_item(type="CommandExecution", command=["sh", "-c", "ls"], cwd="file:///r")),
    ("codex_cli", codex_item(type="FileChange", changes={"a": {"type": "update", "unified_diff": "@@\n+a"}})),
    ("copilot_cli", {"type": "tool.execution_start", "data": {"toolName": "a", "arguments": {}, "mcpServerName": "b"}}),
    ("gemini_cli", {**WHEN, "id": "1", "toolCalls": [{"id": "1", "name": "run_shell_command", "args": GIVEN}]}),
    ("grok", {"timestamp": 1, "params": {"update": {"sessionUpdate": "tool_call", "title": "grep", "rawInput": {}}}}),
    (
        "kimi_code",
        {"type": "context.append_loop_event", "time": 1, "event": {"type": "tool.call", "name": "Bash", "args": GIVEN}},
    ),
    ("qwen_code", {"type": "assistant", "message": {"parts": [{"functionCall": {"name": "glob", "args": {}}}]}}),
]


@pytest.mark.parametrize(("owner", "line"), LINES, ids=[owner for owner, _ in LINES])
def test_no_odd_line_hides_the_call_after_it(tmp_path: Path, owner, line):
    path = tmp_path / "s.jsonl"

    def tools(*lines):
        path.write_text("".join(f"{json.dumps(each)}\n" for each in lines))
        history = History(agent(owner), 0, [Transcript(path, "s", "/r")])
        return [event_of(call).tool for _, call in calls_in(history, Filter())]

    [tool] = tools(line)
    last = json.loads(json.dumps(line).replace('"id": "1"', '"id": "last"'))
    assert tools(*mangled(line), last)[-1] == tool
