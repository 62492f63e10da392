"""An agent's protocol, as its folder's dialect.json describes it."""

from __future__ import annotations

import os
import sys

from crosshook.runtime import resources
from crosshook.runtime.codec.payload import lookup

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import Any

    from crosshook.runtime.codec.specs import DialectData, EventSpec, Mark, ReplyForm

ADAPTERS = os.path.join(resources.PACKAGE, "adapters")
_loaded: dict[str, Dialect] = {}
_ids: list[str] = []


class Dialect:
    def __init__(self, agent: str, data: DialectData) -> None:
        self.agent = agent
        self.data = data
        self.name = data["name"]
        self.fields = data.get("fields", {})
        self.events = data.get("events", {})
        self.replies = data.get("replies", {})
        self.tools = data.get("tools", {})

    def code(self) -> Any:
        """Its codec.py, for what data cannot say."""
        module = f"crosshook.adapters.{self.agent}.codec"
        __import__(module)
        return sys.modules[module]

    def native_event(self, payload: dict[str, Any]) -> str | None:
        """The event that the payload names, if it names one."""
        if self.data.get("codec"):
            found: str | None = self.code().native_event(payload)
            return found
        names = (lookup(payload, path) for path in self.fields.get("native_event", ()))
        return next((name for name in names if name and isinstance(name, str)), None)

    def spec(self, native: str | None) -> EventSpec:
        """What is known of a native event, under any of its spellings."""
        if native in self.events:
            return self.events[native]
        wanted = (native or "").replace("_", "").lower()
        spellings = (spec for name, spec in self.events.items() if name.replace("_", "").lower() == wanted)
        return next(spellings, None) or {"event": "unknown"}

    def form(self, spec: EventSpec, name: str) -> ReplyForm | None:
        """The reply that an event takes for an answer such as "deny" or "context", if it takes one."""
        return self.replies[str(spec.get(name))] if name in spec else None

    def natives(self, event: str) -> list[str]:
        """The native events to wire so as to hear of a portable one."""
        return [
            native
            for native, spec in self.events.items()
            if spec.get("wire", True) and event in (spec["event"], spec.get("becomes", {}).get("event"))
        ]

    def honours(self, event: str, form: str) -> bool:
        """Whether a portable event takes an answer such as "deny" or "context"."""
        return any(form in self.events[native] for native in self.natives(event))


def agent_ids() -> list[str]:
    if not _ids:
        _ids.extend(name for name in resources.folders_holding("adapters", "dialect.json") if name[0] != "_")
    return _ids[:]


def load(agent: str) -> Dialect:
    """Raises ValueError, with a suggestion, for an id that is no agent's."""
    if agent not in _loaded:
        try:
            data = resources.load_json(f"adapters/{os.path.basename(agent)}/dialect.json")
        except (FileNotFoundError, NotADirectoryError):
            from crosshook.runtime.errors import unknown_name

            raise ValueError(unknown_name("agent", agent, agent_ids())) from None
        if "extends" in data:
            base: Any = load(data["extends"]).data
            # Events are never inherited: what an agent honours has to be shown for that agent.
            for table in ("fields", "replies", "scripts", *(["tools"] if data.get("shares_tools") else [])):
                data[table] = {**base.get(table, {}), **data.get(table, {})}
        _loaded[agent] = Dialect(agent, data)
    return _loaded[agent]


def find(agent: str) -> Dialect | None:
    """As `load`, for an Event built by hand, which may name any agent."""
    return load(agent) if agent in _loaded or agent in agent_ids() else None


def fits(mark: Mark, payload: dict[str, Any], environment: Mapping[str, str]) -> bool:
    """Whether a payload bears one of an agent's marks."""
    transcript = str(payload.get("transcript_path")).replace("\\", "/")
    return (
        all(key in payload for key in mark.get("has", ()))
        and not any(key in payload for key in mark.get("lacks", ()))
        and ("transcript" not in mark or mark["transcript"] in transcript)
        and ("env" not in mark or mark["env"] in environment)
    )


def recognise(payload: dict[str, Any], environment: Mapping[str, str]) -> Dialect | None:
    """The agent that most likely sent a payload. A sure mark beats knowing the event and the tool."""
    best: tuple[tuple[int, ...], Dialect] | None = None
    for dialect in map(load, agent_ids()):
        for mark in dialect.data.get("marks", ()):
            if fits(mark, payload, environment):
                knows_event = dialect.native_event(payload) in dialect.events
                knows_tool = str(payload.get("tool_name")) in dialect.tools
                conditions = len(mark) + len(mark.get("has", ()))
                score = (mark.get("sure", False), knows_event, knows_tool, conditions)
                if best is None or score > best[0]:
                    best = (score, dialect)
    return best[1] if best else None
