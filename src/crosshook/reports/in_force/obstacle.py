"""One thing that stands between a wired hook and the agent."""

from __future__ import annotations

from typing import Literal, NamedTuple

from crosshook.adapters.registry import Agent

Effect = Literal[
    "off",  # the agent does not load the hooks
    "unbound",  # nor here, for want of an entry in the user's home
    "bound earlier",  # its bound entry runs the hooks as they were before a change
    "untrusted",  # it skips them until a person trusts them
    "will ask",  # it cannot be used before a person has trusted them
    "trust unknown",
    "root only",  # it loads them only when started at the repo's root
    "not in clones",  # it loads them here, but git does not carry them
    "partly",  # it loads them, unless it is started some other way
]


class Obstacle(NamedTuple):
    effect: Effect
    what: str
    fix: str


def is_problem(each: Agent, obstacle: Obstacle) -> bool:
    """A step on one's own machine is owed only for an agent that is there."""
    if obstacle.effect in ("unbound", "untrusted"):
        return each.is_installed()
    return obstacle.effect in ("off", "bound earlier", "not in clones")
