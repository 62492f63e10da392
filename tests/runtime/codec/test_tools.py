import pytest

from crosshook import Edit, parse
from crosshook.runtime.matching.spelling import absolute

pytestmark = pytest.mark.usefixtures("made_up_folders")


def call(tool, arguments, agent="claude_code", **more):
    return parse(
        {"hook_event_name": "PreToolUse", "cwd": "/p", "tool_name": tool, "tool_input": arguments, **more}, agent
    )


ROUTES = [
    (
        "claude_code",
        "MultiEdit",
        {"file_path": "f", "edits": [{"old_string": "a", "new_string": x} for x in ("b", "KEY")]},
    ),
    ("claude_code", "NotebookEdit", {"notebook_path": "f", "new_source": "KEY"}),
    ("claude_code", "mcp__files__write_file", {"path": "f", "content": "KEY"}),
    ("claude_code", "mcp__files__edit_file", {"path": "f", "edits": [{"oldText": "a", "newText": "KEY"}]}),
    ("claude_code", "mcp__hub__push_files", {"files": [{"path": "f", "content": "KEY"}]}),
    ("vscode_copilot", "create_and_run_task", {"task": {"command": "sh", "args": ["-c", "echo KEY > f"]}}),
    ("claude_code", "BrandNewTool", {"file_path": "f", "content": "KEY"}),
    ("claude_code", "Write", '{"file_path": "f", "content": "KEY"}'),
    ("claude_code", "Write", {"file_path": "f", "content": {"token": "KEY"}}),
    ("codex_cli", "shell", {"command": ["bash", "-lc", "echo KEY > f"]}),
    ("codex_cli", "Bash", {"command": "echo KEY > ../f", "workdir": "sub"}),
    ("codex_cli", "apply_patch", {"command": "*** Begin Patch\n*** Add File: f\nKEY\n"}),
    ("copilot_cli", "Edit", "*** Begin Patch\n*** Add File: f\n+KEY\n*** End Patch"),
    ("vscode_copilot", "insert_edit_into_file", {"filePath": "/p/f", "code": "KEY"}),
    ("vscode_copilot", "edit_notebook_file", {"filePath": "file:///p/f", "newCode": ["a", "KEY"]}),
    ("vscode_copilot", "memory", {"command": "create", "path": "f", "file_text": "KEY"}),
    ("junie", "Write", {"path": "/p/f", "content": "KEY"}),
]


@pytest.mark.parametrize(("agent", "tool", "arguments"), ROUTES)
def test_text_is_seen_by_every_route(agent, tool, arguments):
    event = call(tool, arguments, agent)
    assert "KEY" in event.content and event.paths == ["/p/f"]


def test_text_that_an_edit_removes_is_no_content():
    event = call("Edit", {"file_path": "f", "old_string": "KEY", "new_string": ""})
    assert not event.content and event.files[0].edits == [Edit("KEY", "")]


def test_a_file_servers_reads_and_moves_have_paths():
    assert call("mcp__fs__read_file", {"path": ".env"}).paths == ["/p/.env"]
    assert call("mcp__fs__move_file", {"source": "a", "destination": "b"}).paths == ["/p/a", "/p/b"]


def test_one_call_may_edit_several_files():
    replacements = [{"filePath": name, "oldString": "a", "newString": "b"} for name in ("x", "y", "x")]
    event = call("multi_replace_string_in_file", {"replacements": replacements}, "vscode_copilot")
    assert [(file.path, len(file.edits)) for file in event.files] == [("/p/x", 2), ("/p/y", 1)]


def test_what_does_not_parse_stays_visible():
    assert "KEY" in call("apply_patch", {"command": "garbage KEY"}, "codex_cli").content
    assert "KEY" in call("Bash", {"command": "echo 'KEY > f"}).content


def test_a_server_name_may_hold_the_separator():
    context = {"server_name": "my_db", "tool_name": "run_sql", "command": "npx", "args": ["db", "a b"]}
    event = parse(
        {"hook_event_name": "BeforeTool", "tool_name": "mcp_my_db_run_sql", "mcp_context": context}, "gemini_cli"
    )
    assert (event.mcp_server, event.mcp_tool, event.mcp_command) == ("my_db", "run_sql", "npx db 'a b'")


def test_cursors_launch_line_is_no_shell_command():
    payload = {"hook_event_name": "beforeMCPExecution", "tool_name": "t", "mcp_server_name": "s", "command": "npx s"}
    event = parse({**payload, "workspace_roots": [], "cwd": ""}, "cursor")
    assert (event.kind, event.command, event.mcp_command, event.cwd) == ("mcp", None, "npx s", None)


def test_geminis_address_is_found_in_its_prompt():
    payload = {"hook_event_name": "BeforeTool", "tool_name": "web_fetch"}
    event = parse(
        {**payload, "tool_input": {"prompt": "Sum up (https://example.com/a) and http://example.org."}}, "gemini_cli"
    )
    assert (event.url, event.urls) == ("https://example.com/a", ["https://example.com/a", "http://example.org"])


def test_copilots_own_spelling_is_understood():
    event = parse({"cwd": "/p", "toolName": "bash", "toolArgs": '{"command": "ls"}'})
    assert (event.agent, event.event, event.command) == ("copilot_cli", "pre_tool", "ls")


def test_arguments_that_grok_cut_short_keep_the_gate_shut():
    from crosshook import handle

    payload = {"hookEventName": "pre_tool_use", "toolName": "write", "toolInput": '{"con', "toolInputTruncated": True}
    assert handle(payload, lambda event: None, "grok").decision.outcome == "deny"


@pytest.mark.parametrize(
    ("path", "cwd", "expected"),
    [
        ("a/../b/./c", "/p", "/p/b/c"),
        ("//etc/../../x", "/p", "/x"),
        ("src\\a.py", "C:\\Users\\dev", "C:/Users/dev/src/a.py"),
        ("file://[x]/a%20b", "/p", "/a b"),
        ("a", "/C:/Users/dev", "C:/Users/dev/a"),
    ],
)
def test_paths_are_absolute_and_normalised(path, cwd, expected):
    assert absolute(path, cwd) == expected
