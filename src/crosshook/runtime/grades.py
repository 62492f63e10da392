"""What each agent enforces at each event, computed from the records in its evidence.json."""

from __future__ import annotations

import os

from crosshook.runtime import resources
from crosshook.runtime.codec import dialect
from crosshook.runtime.event import EVENTS, GATE_EVENTS, PRE_TOOL
from crosshook.runtime.values import Value

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from datetime import date
    from typing import Any, TypedDict

    class Gap(TypedDict):
        tool: str
        why: str
        witnessed: bool  # False where only the dialect says so.


VERSION = 1
ENFORCED, ENFORCEABLE, BEST_EFFORT, DETECT = "enforced", "enforceable", "best-effort", "detect"
NONE, UNADAPTED = "none", "unadapted"
MEANINGS = {  # strongest first
    ENFORCED: "blocks, and stays shut when the hook dies",
    ENFORCEABLE: "blocks, and has a setting to stay shut",
    BEST_EFFORT: "blocks, but a dead hook allows",
    DETECT: "can only watch",
    UNADAPTED: "the agent has such a hook, and crosshook has no adapter",
    NONE: "the agent has no such hook",
}
LIVE_RUN = "live-run"
CEILINGS = {LIVE_RUN: ENFORCED, "vendor-source": ENFORCEABLE, "vendor-docs": ENFORCEABLE, "third-party": BEST_EFFORT}
STALE_AFTER_DAYS = 90

# To an agent, silence is a bare hook's way to allow. A wired handler has to answer.
_BARE_DEATHS = ("crash", "timeout")
_WIRED_DEATHS = (*_BARE_DEATHS, "silence", "garbage")
LINGERING_TRIALS = ("child", "pool", "fork")  # The handler denies and leaves that running. 0.1.0's records lack them.
# The results of a route's trial in which the denied call ran.
OPEN_ROUTES = {"unhooked": "its calls fire no hook", "proceeded": "its calls go on after a deny"}


class Cell(Value):
    """One agent at one event. `version` is the agent's, or None where the source names none."""

    __slots__ = ("agent", "basis", "date", "event", "native", "reporter", "transforms", "version", "wired")

    def __init__(
        self, agent: str, event: str, record: Mapping[str, Any], native: str, wired: str, transforms: bool
    ) -> None:
        self.agent = agent
        self.event = event
        self.basis: str = record["basis"]
        self.version: str | None = record["version"]
        self.date: str = record["date"]
        self.reporter: str = record["reporter"]
        self.native = min(native, CEILINGS[self.basis], key=strength)
        self.wired = min(wired, CEILINGS[self.basis], key=strength)
        self.transforms = transforms

    def is_stale(self, today: date | None = None) -> bool:
        from datetime import date

        return ((today or date.today()) - date.fromisoformat(self.date)).days > STALE_AFTER_DAYS


def agents() -> list[str]:
    """Every agent's id."""
    return dialect.agent_ids()


def enforcement_level(agent: str, event: str) -> str:
    """The grade of a hook as crosshook wires it. Raises ValueError for an unknown agent or event."""
    return cell(agent, event).wired


def can_block(agent: str, event: str) -> bool:
    """Whether a deny stops what the event announces. Feedback after a tool is not blocking."""
    return strength(enforcement_level(agent, event)) >= strength(BEST_EFFORT)


def can_transform(agent: str, event: str) -> bool:
    """Whether the agent runs a rewritten call in place of the original."""
    return cell(agent, event).transforms


def strength(grade: str) -> int:
    return -list(MEANINGS).index(grade)


def evidence_file(agent: str) -> str:
    return os.path.join(dialect.ADAPTERS, dialect.load(agent).agent, "evidence.json")


def evidence(agent: str) -> dict[str, Any]:
    data: dict[str, Any] = resources.load_json(f"adapters/{dialect.load(agent).agent}/evidence.json")
    if data["version"] != VERSION:
        raise ValueError(f"the evidence for {agent} is in format {data['version']}, and this release reads {VERSION}")
    return data


def cell(agent: str, event: str) -> Cell:
    data = evidence(agent)
    if event not in EVENTS and event != "unknown":
        from crosshook.runtime.errors import unknown_name

        raise ValueError(unknown_name("event", event, EVENTS))
    watched = data.get("witnessed", {}).get(event)
    return witnessed_cell(agent, event, watched) if watched else documented_cell(agent, event, data["documented"])


def witnessed_cell(agent: str, event: str, record: Mapping[str, Any]) -> Cell:
    """The grades that one event's trials earn."""
    bare, wired = record["bare"], record["wired"]
    native = _earned(bare, _BARE_DEATHS)
    with_setting = record.get("with_setting", {})
    if native == BEST_EFFORT and _earned({**bare, **with_setting}, _BARE_DEATHS) == ENFORCED:
        native = ENFORCEABLE
    return Cell(agent, event, record, native, _earned(wired, _WIRED_DEATHS), wired.get("transform") == "honoured")


def documented_cell(agent: str, event: str, record: Mapping[str, Any]) -> Cell:
    """The grades that claims earn. Our launcher gets no credit on an agent where nobody has watched it."""
    claims = record["events"].get(event)
    spoken = dialect.load(agent)
    specs = [spoken.events[name] for name in spoken.natives(event)] if event != "unknown" else []
    if claims is None:
        return Cell(agent, event, record, NONE, NONE, False)
    native = DETECT
    if "blocks" in claims:
        native = ENFORCED if "stays-shut" in claims else ENFORCEABLE if "can-stay-shut" in claims else BEST_EFFORT
    wired = UNADAPTED if not specs else native if any("deny" in spec for spec in specs) else DETECT
    if event not in GATE_EVENTS:  # we never let a broken hook block here
        wired = min(wired, BEST_EFFORT, key=strength)
    transforms = "rewrites" in claims and any("transform" in spec for spec in specs)
    return Cell(agent, event, record, native, wired, transforms)


def _earned(trials: Mapping[str, str], deaths: tuple[str, ...]) -> str:
    if trials.get("fires") != "yes":
        return NONE
    if trials.get("allow") != "proceeded" or trials.get("deny") != "blocked":
        return DETECT
    needed = (*deaths, *(name for name in LINGERING_TRIALS if name in trials))
    return ENFORCED if all(trials.get(name) == "blocked" for name in needed) else BEST_EFFORT


def open_routes(routes: Mapping[str, str]) -> dict[str, str]:
    """Why each route is a gap, out of a record's results."""
    return {route: OPEN_ROUTES[result] for route, result in routes.items() if result in OPEN_ROUTES}


def gaps(agent: str, event: str = PRE_TOOL) -> list[Gap]:
    """Those that were seen on the real agent, and those that its dialect states."""
    if event != PRE_TOOL:
        return []
    seen = open_routes(evidence(agent).get("witnessed", {}).get(event, {}).get("routes", {}))
    stated = {route["tool"]: route["why"] for route in dialect.load(agent).data.get("unhooked", ())}
    return [{"tool": tool, "why": why, "witnessed": tool in seen} for tool, why in sorted({**seen, **stated}.items())]


def with_gaps(grade: str, agent: str, event: str = PRE_TOOL) -> str:
    """A grade as it is shown, such as "enforced (gaps: delegate, execute_typescript)"."""
    tools = [gap["tool"] for gap in gaps(agent, event)]
    return f"{grade} ({'gap' if len(tools) == 1 else 'gaps'}: {', '.join(tools)})" if tools else grade
