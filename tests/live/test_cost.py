"""The scripted model reports known usage, so each agent's own record must add up to it."""

import dataclasses
import json

import pytest

from crosshook.rig import OUTPUT_TOKENS, Box, Say, runnable_agents
from crosshook.runtime.transcripts import lags_a_turn, records_usage


@pytest.mark.parametrize("agent", list(filter(records_usage, runnable_agents())))
def test_the_totals_are_the_models_and_a_budget_stops_the_session(agent):
    with Box(agent) as box:
        box.put("crosshook.toml", "[budget]\nmax_tokens = 2500\n")
        box.crosshook("install", agent, "builtin:budget")
        calls = [box.recipe.shell(f"sleep 0.5; touch {n}.txt") for n in range(5)]
        run = box.run([dataclasses.replace(step, input_tokens=1000, cached_tokens=300) for step in (*calls, Say())])
        total = json.loads(box.crosshook("cost", "--json").stdout)["total"]
        assert (total["input"], total["cache_read"], total["output"]) == (6000, 1800, 6 * OUTPUT_TOKENS)
        if lags_a_turn(agent):
            assert len(list(box.repo.glob("*.txt"))) == 5
            session = json.loads(box.crosshook("cost", "--json", "--by", "session").stdout)["rows"][0]["session"]
            assert not box.run([box.recipe.shell("touch next")], args=["--resume", session]).requests
            assert "of its 2,500 tokens" in box.crosshook("why").stdout
            return
        # An agent may write a request's usage only after the call that it asked for.
        made = sorted(path.stem for path in box.repo.glob("*.txt"))
        assert made in (["0", "1"], ["0", "1", "2"]) and run.saw("of its 2,500 tokens")
