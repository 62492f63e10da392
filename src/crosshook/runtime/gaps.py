"""The routes by which an agent can run a call that no hook can stop, whatever its grade."""

from __future__ import annotations

from crosshook.runtime import grades
from crosshook.runtime.codec import dialect
from crosshook.runtime.event import PRE_TOOL

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import TypedDict

    class Gap(TypedDict):
        tool: str
        why: str
        witnessed: bool  # False where only the dialect says so.


# The results of a route's trial in which the denied call ran.
OPEN_ROUTES = {"unhooked": "its calls fire no hook", "proceeded": "its calls go on after a deny"}


def open_routes(routes: Mapping[str, str]) -> dict[str, str]:
    """Why each route is a gap, out of a record's results."""
    return {route: OPEN_ROUTES[result] for route, result in routes.items() if result in OPEN_ROUTES}


def gaps(agent: str, event: str = PRE_TOOL) -> list[Gap]:
    """Those that were seen on the real agent, and those that its dialect states."""
    if event != PRE_TOOL:
        return []
    seen = open_routes(grades.evidence(agent).get("witnessed", {}).get(event, {}).get("routes", {}))
    stated = {route["tool"]: route["why"] for route in dialect.load(agent).data.get("unhooked", ())}
    return [{"tool": tool, "why": why, "witnessed": tool in seen} for tool, why in sorted({**seen, **stated}.items())]


def with_gaps(grade: str, agent: str, event: str = PRE_TOOL) -> str:
    """A grade as it is shown, such as "enforced (gaps: delegate, execute_typescript)"."""
    tools = [gap["tool"] for gap in gaps(agent, event)]
    return f"{grade} ({'gap' if len(tools) == 1 else 'gaps'}: {', '.join(tools)})" if tools else grade
