"""The text reaches each real agent's model exactly once, and nothing that it used to read is lost."""

import pytest

from crosshook.rig import Box, runnable_agents
from crosshook.wiring.agents import agent as wired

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
        assert [run.times_seen(text) for text in (OURS, MINE, AT_HOME, "Never loaded.")] == [1, 1, 1, 0]
        assert SCOPED not in run.turns[0].text
        assert run.times_seen(SCOPED) == ("rules" in project_facts(agent))


@pytest.mark.parametrize("agent", [agent for agent in runnable_agents() if "'CLAUDE.md'" in str(project_facts(agent))])
def test_an_earlier_claude_file_is_still_read(agent):
    with Box(agent) as box:
        box.put("CLAUDE.md", MINE + "\n")
        box.put("unread.md", "Never loaded.\n")
        box.crosshook("instructions", "--text", OURS)
        run = box.run()
        assert [run.times_seen(text) for text in (OURS, MINE, "Never loaded.")] == [1, 1, 0], run.output
