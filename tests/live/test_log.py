"""What a real agent's calls come to in `log` and `report`."""

import json

import pytest

from crosshook.reports.audit.calls import Calls
from crosshook.rig import Box, runnable_agents
from crosshook.runtime.codec import dialect


@pytest.mark.parametrize("agent", [each for each in runnable_agents() if "version" in dialect.load(each).data])
def test_a_call_is_one_row_with_its_change_and_the_agents_own_version(agent):
    with Box(agent) as box:
        box.crosshook("init", "--agents", agent)
        box.run(map(box.recipe.shell, ("touch a b", "git push --force origin main")))
        records = [json.loads(line) for line in box.crosshook("log", "--json").stdout.splitlines()]
        made, denied = (call for call in Calls().of(records) if call.first.get("kind") == "shell")
        assert (made.result in ("ok", "ran"), made.changed, denied.result) == (True, 2, "not run")
        assert {record.get("agent_version") for record in records} == {box.recipe.version}
        assert "crosshook undo 1" in box.crosshook("report", "--out", "-").stdout
