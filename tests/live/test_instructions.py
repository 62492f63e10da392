"""The text reaches each real agent's model exactly once, and nothing that it used to read is lost."""

import re
from pathlib import Path

import pytest

from crosshook.adapters.registry import agent as wired
from crosshook.rig import Box, runnable_agents

OURS, MINE, SCOPED = "Prefer the lilac build.", "Mind the amber tests.", "Keep the teal imports."
AT_HOME = "Greet the ochre team."
RULE = f'\n[[instructions.rule]]\npaths = ["src/**/*.{{txt,cfg}}"]\ntext = "{SCOPED}"\n'


def project_facts(agent):
    return wired(agent).facts("instructions")["project"]


@pytest.mark.parametrize("agent", runnable_agents())
def test_beside_the_users_own_agents_file(agent):
    with Box(agent) as box:
        box.put("AGENTS.md", MINE + "\n")
        box.put("src/deep/a.txt", "a\n")
        box.put("unread.md", "Never loaded.\n")
        box.crosshook("instructions", "--text", OURS)
        box.put("crosshook.toml", (box.repo / "crosshook.toml").read_text() + RULE)
        box.crosshook("sync")
        box.put(box.home / ".hermes/SOUL.md", "Be brief.\n")
        box.crosshook("instructions", "--user", "--text", AT_HOME)
        run = box.run([box.recipe.read(box.repo / "src/deep/a.txt")])
        assert run.finished, run.output
        at_home = list(wired(agent).facts("instructions")["user"]) != ["why"]  # or it has no file there
        assert [run.times_seen(text) for text in (OURS, MINE, AT_HOME, "Never loaded.")] == [1, 1, at_home, 0]
        scoped = "rules" in project_facts(agent)
        always_on = not scoped and ".claude/rules/*.md" in project_facts(agent).get("reads", ())
        assert (SCOPED in run.turns[0].text) == always_on
        if agent == "vscode_copilot":  # It lists each rule, and leaves the reading to the model.
            (listed,) = re.findall(r"<file>(.*)</file>\n<applyTo>src/", run.turns[0].text)
            assert SCOPED in Path(listed).read_text()
        else:
            assert run.times_seen(SCOPED) == (scoped or always_on)


@pytest.mark.parametrize("agent", [agent for agent in runnable_agents() if "'CLAUDE.md'" in str(project_facts(agent))])
def test_an_earlier_claude_file_is_still_read(agent):
    with Box(agent) as box:
        box.put("CLAUDE.md", MINE + "\n")
        box.put("unread.md", "Never loaded.\n")
        box.crosshook("instructions", "--text", OURS)
        run = box.run()
        assert [run.times_seen(text) for text in (OURS, MINE, "Never loaded.")] == [1, 1, 0], run.output
