"""What a hook's `matcher` means in the agents that spell their tools otherwise."""

from crosshook.adapters.registry import Agent, every_agent
from crosshook.runtime.codec.call import Call
from crosshook.runtime.codec.matchers import ELSEWHERE, matcher_takes
from crosshook.runtime.event import PRE_TOOL

_USUAL_SPELLING = "claude_code"


def kinds_meant(matcher: str, agents: list[str]) -> dict[str, list[str]]:
    """The kinds of tool that it also takes: in the agent that it is spelt for, and ELSEWHERE.

    It means a kind if it takes some agent's main tool of that kind, so `Edit` does and `NotebookEdit` does not.
    """
    hooked = [each for each in every_agent() if each.dialect.natives(PRE_TOOL)]
    taken = {each.id: _kinds_taken(matcher, each, by_alias=True) for each in hooked}
    own = max(taken, key=lambda name: (len(taken[name]), name == _USUAL_SPELLING, name in agents))
    # `Write` takes Codex's patch tool by an alias, which is no reason to take Claude Code's `Edit`.
    by_name = set().union(*(_kinds_taken(matcher, each, by_alias=False) for each in hooked))
    return {own: sorted(by_name - taken[own]), ELSEWHERE: sorted(by_name | taken[own])} if by_name | taken[own] else {}


def _kinds_taken(matcher: str, each: Agent, *, by_alias: bool) -> set[str]:
    spoken, main = each.dialect, dict[str, str]()
    for tool, spec in spoken.tools.items():
        if spec["kind"] not in ("mcp", "other") and not spec.get("names_only"):
            main.setdefault(spec["kind"], tool)
    native = spoken.natives(PRE_TOOL)[0]
    calls = {kind: Call(spoken, {}, native, {"tool": tool}) for kind, tool in main.items()}
    return {kind for kind, call in calls.items() if matcher_takes(matcher, call, by_alias=by_alias)}
