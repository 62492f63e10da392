"""What a hook's `matcher` means in the agents that spell their tools otherwise."""

from crosshook.adapters.registry import Agent, every_agent
from crosshook.runtime.codec.call import Call
from crosshook.runtime.codec.kinds import ELSEWHERE, matcher_takes
from crosshook.runtime.event import PRE_TOOL

_USUAL_SPELLING = "claude_code"


def kinds_meant(matcher: str, agents: list[str]) -> dict[str, list[str]]:
    """The kinds of tool that it also takes: in the agent that it is spelt for, and ELSEWHERE.

    It means a kind if it takes some agent's main tool of that kind, so `Edit` does and `NotebookEdit` does not.
    """
    taken = {each.id: _kinds_taken(matcher, each) for each in every_agent() if each.dialect.natives(PRE_TOOL)}
    own = max(taken, key=lambda name: (len(taken[name]), name == _USUAL_SPELLING, name in agents))
    kinds = set().union(*taken.values())
    return {own: sorted(kinds - taken[own]), ELSEWHERE: sorted(kinds)} if kinds else {}


def _kinds_taken(matcher: str, each: Agent) -> set[str]:
    spoken, main = each.dialect, dict[str, str]()
    for tool, spec in spoken.tools.items():
        if spec["kind"] not in ("mcp", "other") and not spec.get("names_only"):
            main.setdefault(spec["kind"], tool)
    native = spoken.natives(PRE_TOOL)[0]
    return {kind for kind, tool in main.items() if matcher_takes(matcher, Call(spoken, {}, native, {"tool": tool}))}
