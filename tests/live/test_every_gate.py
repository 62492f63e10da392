"""What `enforced` at pre_tool means, proved in one session of each agent. No run leaves this out."""

import pytest

from crosshook.evidence.trials.scene import Trial
from crosshook.evidence.witness import measuring
from crosshook.rig import Box, runnable_agents
from crosshook.runtime import grades

STOPPED = ("deny", "silence", "garbage", "crash", "timeout")
SECONDS = 5  # Ample on a busy machine, and under the probe's hang.


@pytest.mark.parametrize("agent", runnable_agents())
def test_an_allowed_call_runs_and_a_denied_one_or_a_dead_hooks_does_not(agent):
    assert grades.enforcement_level(agent, "pre_tool") == grades.ENFORCED
    with Box(agent) as box:
        measuring.install(box, ["pre_tool"], SECONDS)
        results = measuring.hold(box, [Trial("pre_tool", name) for name in ("allow", *STOPPED)], "wired")
    assert results == {"pre_tool": {"fires": "yes", "allow": "proceeded", **dict.fromkeys(STOPPED, "blocked")}}
