"""Text that is added inside our block is kept, and a rule that always applies reaches every agent."""

import pytest

from crosshook import instructions
from tests.support.releases import unpack

ALWAYS = "---\nalwaysApply: true\n---\nBuild with zebra.\n"


def kept(project, word):
    return [path for path in project.base.rglob("*AGENTS.md") if word in path.read_text()]


@pytest.mark.parametrize("command", [["sync"], ["install", "claude_code", "builtin:notify"], ["eject"]])
@pytest.mark.parametrize("source_changes", [False, True])
def test_a_line_added_to_the_block_survives_with_a_word(project, command, source_changes):
    project.put("CLAUDE.md", "- run pytest\n- black\n")
    project.cli("init", "--agents", "claude_code,codex_cli")
    assert "edit CLAUDE.md, then run" in project.read("AGENTS.md")
    project.put("AGENTS.md", project.read("AGENTS.md").replace("- black", "- MINE\n- black"))
    project.put("CLAUDE.md", "- run tox\n" if source_changes else project.read("CLAUDE.md"))
    assert "AGENTS.md was edited" in project.cli(*command).out and kept(project, "MINE")


def test_a_formatter_or_a_new_source_is_no_edit(project):
    project.put("CLAUDE.md", "- run *pytest*\n- black\n")
    project.cli("init", "--agents", "claude_code,codex_cli")
    project.put("AGENTS.md", project.read("AGENTS.md").replace("- run *pytest*\n- black", "\n* run _pytest_\n* black"))
    project.put("CLAUDE.md", "- run tox\n")
    assert "edited" not in project.cli("sync").out and not kept(project, "pytest")


@pytest.mark.parametrize("command", ["sync", "eject"])
@pytest.mark.parametrize("added", ["", "\nMINE"])
def test_a_block_that_0_2_0_wrote_is_kept_only_if_it_says_more(project, command, added):
    unpack(project, "project", "0.2.0")
    project.put("AGENTS.md", project.read("AGENTS.md").replace("Prefer pnpm.", f"Prefer pnpm.{added}"))
    assert ("edited" in project.cli(command, code=None).out) == bool(kept(project, "MINE")) == bool(added)


@pytest.mark.parametrize("own", [None, "AGENTS.md", "CLAUDE.md"])
def test_a_rule_that_always_applies_reaches_agents_with_no_rule_files(project, own):
    project.put(".cursor/rules/build.mdc", ALWAYS)
    project.put(".cursor/rules/types.mdc", "---\nglobs: *.ts\n---\nNo any.\n")
    if own:
        project.put(own, "Be brief.\n")
    agents = ["claude_code", "codex_cli", "cursor", "gemini_cli", "opencode"]
    project.cli("init", "--agents", ",".join(agents))
    project.cli("sync", "--check")
    with project.entered():
        for agent in agents:
            text = "".join(each.text for each in instructions.loaded_files(agent)[agent])
            assert "zebra" in text and ("Be brief." in text) == bool(own), agent
    assert "No any" not in project.read("AGENTS.md") and "edit " in project.read("AGENTS.md")
    assert ".cursor/rules/build.mdc" in project.read("AGENTS.md")
    project.put(".cursor/rules/build.mdc", ALWAYS.replace("zebra", "yak"))
    assert "edited" not in project.cli("sync").out and "zebra" not in project.read("AGENTS.md")
