"""An event names the file that the agent will open."""

import os

import pytest

from crosshook import Decision, testing
from tests.runtime.builtins.test_every_tool import called, rules

READS = {"pi": ("read", "path"), "openclaw": ("read", "path"), "grok": ("read_file", "target_file")}
READS |= {
    "gemini_cli": ("read_file", "file_path"),
    "opencode": ("read", "filePath"),
    "claude_code": ("Read", "file_path"),
}


def read(agent, path, cwd="/repo"):
    tool, key = READS[agent]
    return called(agent, tool, {key: path}, str(cwd))


@pytest.mark.parametrize(
    ("agent", "path", "opened"),
    [
        ("openclaw", "@.env", "/repo/.env"),
        ("gemini_cli", "@/a/b", "/repo/a/b"),
        ("gemini_cli", ".e\0nv", "/repo/.env"),
        ("grok", " '.env' ", "/repo/.env"),
        ("grok", '".env\\n"', "/repo/.env"),
        ("grok", "@types/a", "/repo/@types/a"),
        ("claude_code", "@.env", "/repo/@.env"),
    ],
)
def test_a_path_is_tidied_as_its_agent_does_it(agent, path, opened):
    assert list(read(agent, path).paths) == [opened]


def test_some_tidying_depends_on_what_is_there(tmp_path):
    (tmp_path / "@types").mkdir()
    (tmp_path / "a b").touch()
    assert [read("gemini_cli", path, tmp_path).path for path in ("@types/a", "@other/a")] == [
        f"{tmp_path.as_posix()}/@types/a",
        f"{tmp_path.as_posix()}/other/a",
    ]
    assert [read("grok", f"a\xa0{end}", tmp_path).path for end in "bc"] == [
        f"{tmp_path.as_posix()}/a b",
        f"{tmp_path.as_posix()}/a\xa0c",
    ]


def test_a_start_that_may_be_taken_literally_has_both_readings():
    assert list(read("opencode", "file:///../a").paths) == ["/a", "/repo/a"]
    assert list(read("opencode", "~/a").paths) == [os.path.expanduser("~/a").replace(os.sep, "/"), "/repo/~/a"]


def test_a_path_that_only_some_releases_tidy_has_every_reading():
    assert list(read("pi", "@.env").paths) == ["/repo/.env", "/repo/@.env"]
    assert list(read("pi", "@/etc/a\u202fb").paths) == ["/etc/a b", "/repo/@/etc/a\u202fb", "/repo/@/etc/a b"]
    assert len(read("pi", "a").files) == 1
    for path in ("@crosshook.toml", "@a/../crosshook.toml", "@/../crosshook.toml"):
        assert "self-protection.settings" in rules(called("pi", "write", {"path": path, "content": "a"}))


@pytest.mark.parametrize(("agent", "key", "path"), [("pi", "path", "@types/a"), ("opencode", "filePath", "~/a")])
def test_a_path_with_two_readings_has_its_text_once(agent, key, path):
    event = called(agent, "write", {key: path, "content": "text\n"})
    assert (len(event.paths), event.content) == (2, "text\n")


def test_codex_keeps_blanks_in_front_of_a_patched_path():
    patch = "*** Begin Patch\n*** Add File:  /../crosshook.toml\n+a\n*** End Patch"
    assert rules(called("codex_cli", "apply_patch", {"command": patch})) == ["self-protection.settings"]


def test_a_search_starts_at_the_tidied_path():
    assert rules(called("pi", "grep", {"pattern": "KEY", "path": "@.env"})) == ["secret-read.file"]


@pytest.mark.usefixtures("made_up_folders")
def test_a_made_up_call_keeps_its_spelling_for_an_agent_that_tidies_it():
    def handler(event):
        return Decision.deny("no") if event.path == "/repo/.env" else None

    found = testing.outcomes(handler, testing.read("@.env", cwd="/repo"), agents=["pi", "gemini_cli", "claude_code"])
    assert [agent for agent, decision in found.items() if decision.outcome == "deny"] == ["pi", "gemini_cli"]
