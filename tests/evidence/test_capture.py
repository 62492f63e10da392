import json

from crosshook import testing
from tests.support.project import files_in

PRIVATE = ("alice", "payroll", "hunter2", "DB_PASSWORD", "ghp_")


def test_only_shapes_reach_the_disk_and_the_call_is_allowed(project):
    project.cli("capture", "install", "cursor")
    arguments = {
        "file_path": "/home/alice/payroll.csv",
        "newFlag": True,
        "env": {"DB_PASSWORD": "hunter2", "payroll": "1"},
        "rows": {"alice": {"text": 3}},
        "/home/alice/payroll.csv": 1,
        "ghp_" + "a" * 36: None,
    }
    payload = {"hook_event_name": "preToolUse", "user_email": "alice@example.com", "tool_name": "NewTool"}
    for _ in range(2):
        assert project.send("cursor", "preToolUse", {**payload, "tool_input": arguments}).outcome == "allow"
    stored = [data for data, *_ in files_in(project.home).values() if data and data != bytes(project.root)]
    assert len(stored) == 1 and not any(word.encode() in stored[0] for word in PRIVATE)
    (shape,) = json.loads(project.cli("capture", "report", "--json").out)["shapes"]
    assert (shape["agent"], shape["native_event"], shape["tool"], shape["known"]) == (
        "cursor",
        "preToolUse",
        "NewTool",
        False,
    )
    assert shape["fields"]["tool_input.newFlag"] == ["boolean"]
    assert shape["fields"]["tool_input.rows.<key>.text"] == ["number"]


def test_capture_allows_when_it_cannot_write_and_leaves_no_trace(project):
    project.cli("capture", "install", "--agents", "cursor")
    (project.home / ".local").write_text("a file, where its folder would go")
    assert project.fire("cursor", testing.shell("ls")).outcome == "allow"
    assert project.send("cursor", "preToolUse", b"{").outcome == "allow"
    project.cli("capture", "uninstall")
    assert files_in(project.root) == {}


def test_detect_names_the_way_to_measure_each_agent(project):
    for folder in (".cursor", ".qwen"):
        (project.home / folder).mkdir()
    out = project.cli("capture", "detect").out
    assert "crosshook capture install cursor" in out and "crosshook witness qwen_code" in out
