"""`crosshook instructions`, as a user runs it."""

import io
import json
import os

import pytest

from crosshook.adapters.registry import every_agent
from crosshook.editing import BEGIN, END, read_data
from crosshook.instructions import PathRule, render_path_rule
from tests.support.project import files_in

TEXT = "Prefer pnpm."


def block(text, source="crosshook.toml"):
    notes = f"<!-- To change this text, edit {source}, then run: crosshook sync -->\n"
    notes += "" if text.startswith("# ") else "<!-- markdownlint-disable MD041 -->\n"
    return f"{BEGIN}\n{notes}\n{text}\n\n{END}\n"


def told(project, *scope):
    listed = json.loads(project.cli("instructions", "--list", "--json", *scope).out)
    return {each["agent"]: "\n".join(file["text"] for file in each["files"]) for each in listed}


def test_six_files_reach_every_agent(project):
    changes = json.loads(project.cli("instructions", "--text", TEXT, "--json").out)["changes"]
    assert {change["path"] for change in changes if not change["path"].startswith(".crosshook/")} == {
        *("crosshook.toml", "AGENTS.md", ".claude/rules/crosshook.md", "GEMINI.md"),
        *(".aider.conf.yml", "TABNINE.md", "replit.md"),
    }
    assert [text.count(TEXT) for text in told(project).values()] == [1] * len(every_agent())


EARLIER = [
    ["AGENTS.md"],
    ["CLAUDE.md"],
    ["agents.md"],
    ["GEMINI.md", "CONTEXT.md"],
    ["AGENTS.md", "AGENTS.override.md", "HERMES.md", ".junie/AGENTS.md", ".rules"],
    [".cursorrules", ".cursor/rules/a.mdc", ".junie/guidelines.md"],
    ["AGENTS.md", "CLAUDE.md", ".github/copilot-instructions.md"],
]


@pytest.mark.parametrize("names", EARLIER, ids=" ".join)
def test_everyone_gets_it_once_and_loses_nothing(project, names):
    for name in names:
        project.put(name, f"\ufeffMine in <{name}>,\r\nwith no last newline")
    if "agents.md" in names and (project.root / "AGENTS.md").exists():
        assert "git mv agents.md AGENTS.md" in project.cli("instructions", "--text", TEXT, code=2).err
        return
    files, before = files_in(project.root), told(project)
    project.cli("instructions", "--text", "An earlier text.")
    project.cli("instructions", "--text", TEXT)
    after = told(project)
    assert {agent for agent, text in after.items() if text.count(TEXT) != 1} == set()
    assert [
        (agent, name)
        for agent in before
        for name in names
        if before[agent].count(f"<{name}>") > after[agent].count(f"<{name}>")
    ] == []
    project.cli("sync", "--check")
    project.cli("instructions", "--remove")
    assert files_in(project.root) == files


def test_an_agent_that_was_not_asked_for_keeps_its_file_too(project):
    project.put("CLAUDE.md", "Mine.\n")
    project.cli("instructions", "--text", TEXT, "--agents", "codex_cli")
    assert all("Mine." in told(project)[agent] for agent in ("hermes", "opencode", "zed"))
    assert not (project.root / "GEMINI.md").exists()


@pytest.mark.parametrize("link", [os.symlink, os.link])
@pytest.mark.parametrize(("real", "other"), [("AGENTS.md", "CLAUDE.md"), ("GEMINI.md", "AGENTS.md")])
def test_linked_files_are_written_once(project, link, real, other):
    link(project.put(real, "Mine.\n"), project.root / other)
    project.cli("instructions", "--text", TEXT)
    assert project.read(other) == f"Mine.\n\n{block(TEXT)}"


def test_the_users_own_import_is_enough_and_its_cost_is_named(project):
    project.put("CLAUDE.md", "@AGENTS.md\n")
    assert "copilot_cli gets the text more than once" in project.cli("instructions", "--text", TEXT).out
    assert not (project.root / ".claude").exists()


def test_settings_that_name_other_files_are_extended(project):
    gemini = project.put(".gemini/settings.json", '{"context": {"fileName": "NOTES.md"}}')
    aider = project.put(".aider.conf.yml", "read: CONVENTIONS.md  # mine\n")
    before = files_in(project.root)
    project.cli("instructions", "--text", TEXT)
    assert read_data(gemini)["context"]["fileName"] == ["NOTES.md", "AGENTS.md"]
    assert read_data(aider)["read"] == ["CONVENTIONS.md", "AGENTS.md"]
    project.cli("sync", "--check")
    project.cli("instructions", "--remove")
    assert files_in(project.root) == before


def test_a_file_stays_the_source(project):
    project.put("docs/agents.md", "One.\r\n")
    project.cli("instructions", "--file", "agents.md", cwd="docs")
    project.put("docs/agents.md", TEXT.encode("utf-16"))
    project.cli("sync", "--check", code=1)
    project.cli("sync")
    assert project.read("AGENTS.md") == block(TEXT, "docs/agents.md")


def test_the_agents_file_can_be_its_own_source(project):
    project.put("AGENTS.md", TEXT)
    project.cli("instructions", "--file", "AGENTS.md")
    assert project.read("AGENTS.md") == TEXT
    assert {text.count(TEXT) for text in told(project).values()} == {1}


def test_standard_input(project, monkeypatch):
    text = 'Say "é" \\ [x]\n\n```\n"""\n```'
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(text.encode("utf-8-sig"))))
    project.cli("instructions", "--text", "Earlier.")
    project.cli("instructions")
    assert "\n\n```\n" in project.read("crosshook.toml")
    assert project.read("AGENTS.md") == block(text)


def test_user_scope(project):
    project.put(project.home / ".claude/CLAUDE.md", "Mine.\n")
    before = files_in(project.base)
    project.cli("instructions", "--user", "--text", TEXT)
    counts = {agent: text.count(TEXT) for agent, text in told(project, "--user").items()}
    assert {agent for agent, count in counts.items() if count != 1} == {
        "cursor",
        "hermes",
        "openclaw",
        "replit",
        "tabnine",
    }
    project.cli("sync", "--user", "--check")
    project.cli("instructions", "--user", "--remove")
    assert files_in(project.base) == before


def test_warnings(project):
    project.put("AGENTS.md", "a" * 33_000)
    out = project.cli("instructions", "--text", "Use @scope/pkg and `@other`.").out
    assert "past 32,768 codex_cli cuts the end" in out
    assert "read @scope/pkg as a file" in out
    assert "claude_code skips" not in out


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("AGENTS.md", f"Mine.\n{BEGIN}\n", "AGENTS.md:2: a lone crosshook:begin"),
        ("crosshook.toml", '[[instructions.rule]]\npaths = "a"\n', 'crosshook.toml:1: a rule needs "text"'),
        ("crosshook.toml", '[[instructions.rule]]\npaths = "a"\nfile = "../a"\n', ":3: ../a lies outside the project"),
        ("crosshook.toml", '[instructions]\nagents = ["claude"]\n', "claude_code"),
    ],
)
def test_bad_input_writes_nothing(project, name, content, message):
    project.put(name, content)
    before = files_in(project.root)
    assert message in project.cli("instructions", "--text", TEXT, code=2).err
    assert files_in(project.root) == before


def test_path_rules_are_scoped_always_on_or_unrepresentable(project):
    project.put(
        "crosshook.toml", '[[instructions.rule]]\nname = "ts"\npaths = ["src/**/*.{ts,tsx}"]\ntext = "No any."\n'
    )
    found = json.loads(project.cli("instructions", "--text", TEXT, "--json").out)["agents"]
    hows = {each["agent"]: each["how"] for each in found if each["rule"]}
    assert (len(hows), list(hows.values()).count("scoped")) == (len(every_agent()), 8)
    assert {agent for agent, how in hows.items() if how == "always-on"} == {"crush", "grok"}
    assert "globs: src/**/*.ts,src/**/*.tsx\n" in project.read(".cursor/rules/crosshook-ts.mdc")
    assert told(project)["copilot_cli"].count("No any.") == 1
    project.cli("sync", "--check")


def test_a_glob_stays_text_in_front_matter():
    rule = PathRule("a", ('*."a": b,c',), "Text.")
    assert render_path_rule(rule, "paths") == '---\npaths:\n  - "*.\\"a\\": b,c"\n---\nText.\n'
    with pytest.raises(ValueError, match="comma"):
        render_path_rule(rule, "applyTo")
