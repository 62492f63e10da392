"""Each recipe drives its real agent: every kind of call has its effect."""

import pytest

from crosshook.rig import Box, load_recipe, runnable_agents


@pytest.mark.parametrize("agent", runnable_agents())
def test_every_scripted_call_has_its_effect(agent):
    with Box(agent, "my repo é") as box:
        recipe, notes = box.recipe, box.repo / "notes.txt"
        box.put("unread.txt", "never asked for\n")
        box.put(notes, "first line\nold line\n")
        calls = [
            recipe.shell("echo hi > shell.txt"),
            recipe.write(box.repo / "written.txt", "written\n"),
            recipe.read(notes),
            recipe.edit(notes, "old line", "new line"),
            recipe.mcp("probe", "echo", {"text": "ping"}),
        ]
        run = box.run(calls, mcp=True)
        assert run.finished, run.output
        assert (box.repo / "shell.txt").read_text() == "hi\n"
        assert (box.repo / "written.txt").read_text() == "written\n"
        assert notes.read_text() == "first line\nnew line\n"
        assert box.echoed() == ["ping"]
        assert run.saw("first line")
        assert not run.saw("never asked for")


@pytest.mark.parametrize("agent", [agent for agent in runnable_agents() if load_recipe(agent).patch_model])
def test_a_patch_is_applied(agent):
    with Box(agent) as box:
        target = box.repo / "added.txt"
        run = box.run([box.recipe.patch(f"*** Add File: {target}\n+added\n")], model=box.recipe.patch_model)
        assert target.exists(), run.output
        assert target.read_text().strip() == "added"
