"""Which live tests a run of `.ci/run` takes. Each agent's gate is proved on every run; its other tests take turns."""

import datetime
import os
import zlib

from crosshook.rig import load_recipe, runnable_agents

TURNS = 4
EVERY_RUN = "test_every_gate.py"


def is_wanted():
    """Only `scripts/test-live` with no arguments asks for it, so a test that is named always runs."""
    return os.environ.get("CROSSHOOK_LIVE") == "rotate"


def turn_of_this_week():
    """So that a run before a push takes the same tests as the run after it."""
    return (datetime.date.today().isocalendar().week - 1) % TURNS


def is_due(test, agent, turn):
    """A slow agent's other tests, and those of an agent with no recipe, are left to CROSSHOOK_LIVE=all."""
    if agent is None or EVERY_RUN in test:
        return True
    return agent in runnable_agents() and not load_recipe(agent).slow and zlib.crc32(test.encode()) % TURNS == turn
