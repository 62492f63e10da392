"""Tools that take their arguments in several shapes. Each shape is one that the agent's own schema accepts."""

import pytest

from crosshook import parse


def call(agent, tool, arguments):
    event = {"cline": "beforeTool", "openclaw": "before_tool_call"}[agent]
    return parse({f"from_{agent}": True, "event": event, "directory": "/p", "tool": tool, "arguments": arguments})


@pytest.mark.parametrize(
    "arguments",
    [
        {"commands": ["rm a"]},
        {"commands": "rm a"},
        {"commands": '["rm a"]'},
        {"commands": [{"command": "rm", "args": ["a"]}]},
        {"command": "rm", "args": ["a"]},
        {"cmd": "rm a"},
        ["rm a"],
        "rm a",
    ],
    ids=str,
)
def test_clines_command_is_found(arguments):
    assert call("cline", "run_commands", arguments).command == "rm a"


@pytest.mark.usefixtures("made_up_folders")
def test_each_of_clines_commands_has_a_shell_of_its_own():
    event = call("cline", "run_commands", {"commands": ["cd sub", "echo '", "echo x > a #'"]})
    assert event.paths == ["/p/a"]


@pytest.mark.parametrize(
    "arguments", [{"files": [{"path": "a"}, {"file_path": "b"}]}, {"paths": ["a", "b"]}, ["a", {"filePath": "b"}]]
)
def test_every_file_that_cline_reads_is_named(arguments):
    assert call("cline", "read_files", arguments).paths == ["/p/a", "/p/b"]


def test_every_address_that_cline_fetches_is_named():
    requests = [{"url": f"https://{host}.example/", "prompt": "read"} for host in "ab"]
    assert call("cline", "fetch_web_content", {"requests": requests}).urls == [each["url"] for each in requests]


@pytest.mark.parametrize(
    "typed", [{"data": "ls"}, {"text": "ls"}, {"literal": "ls"}, {"hex": ["6c", "0x73"]}, {"keys": ["l", "s"]}], ids=str
)
def test_what_openclaw_types_into_a_program_is_a_command(typed):
    assert call("openclaw", "process", {"action": "write", **typed}).command == "ls"


def test_what_vibe_types_as_bytes_is_a_command():
    payload = {"hook_event_name": "pre_tool", "tool_name": "process.write", "tool_input": {"bytesBase64": "bHM="}}
    assert parse(payload, "vibe").command == "ls"
