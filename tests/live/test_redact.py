"""`builtin:redact`, judged by what reaches the model."""

import pytest

from crosshook import can_transform
from crosshook.rig import Box, runnable_agents

SECRET = "hunter2-Zq81xLm0"


@pytest.mark.parametrize("agent", [each for each in runnable_agents() if can_transform(each, "post_tool")])
def test_a_secret_reaches_the_model_only_without_it(agent):
    with Box(agent) as box:
        box.put(box.repo / ".env", f"DB_PASSWORD={SECRET}\n")
        box.put(box.repo / "notes.txt", f"NOTES-AROUND {SECRET}\n")
        steps = [box.recipe.shell("cat .env"), box.recipe.read(box.repo / "notes.txt"), box.recipe.shell("true")]
        assert box.run(steps).saw(SECRET)
        box.crosshook("install", agent, "builtin:redact")
        run = box.run(steps)
        assert run.saw("DB_PASSWORD=[redacted]") and run.saw("NOTES-AROUND [redacted]")
        assert not run.saw(SECRET)
