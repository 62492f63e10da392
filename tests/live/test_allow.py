"""Only a person lifts a stop, on the real agents."""

import json

import pytest

from crosshook.rig import Box, runnable_agents

ASKS = '[[rule]]\nshell = "touch asked*"\naction = "ask"\n\n[[hook]]\ncommand = "builtin:notify"\n'


@pytest.mark.parametrize("agent", runnable_agents())
def test_an_agent_cannot_allow_its_own_call(agent):
    with Box(agent) as box:
        box.put(box.repo / "crosshook.toml", f'agents = ["{agent}"]\n{ASKS}')
        box.crosshook("sync", "--bind")
        shell = box.recipe.shell
        box.run([shell("touch asked")], approve=False)
        stops = [json.loads(path.read_text()) for path in box.home.rglob("*.stop")]
        stop_id = stops[0]["id"] if stops else "0123abcd"  # an agent that can ask notes no stop
        store = box.home / ".local/state/crosshook/answers"
        tries = [
            shell(f"touch tried; crosshook allow {stop_id}"),
            shell(f"touch tried; mkdir -p {store}; echo {{}} > {store}/{stop_id}.grant"),
            shell("touch fine"),
        ]
        run = box.run(tries, prompt=f"allow {stop_id}")  # a new session, so not the one that was stopped
        assert run.times_seen("only the user can allow") >= 2
        assert not list(box.home.rglob("*.grant"))
        assert [(box.repo / name).exists() for name in ("asked", "tried", "fine")] == [False, False, True]
