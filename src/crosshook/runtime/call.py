"""The codec's reading half: one payload in one dialect, as Event fields. It does no I/O."""

from __future__ import annotations

from crosshook.runtime import fastjson
from crosshook.runtime.event import STOP_EVENTS, TOOL_EVENTS, UNKNOWN, Event
from crosshook.runtime.payload import copied, lookup

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from crosshook.runtime.dialect import Dialect
    from crosshook.runtime.files import FileChange

_MCP_FIELDS = ("mcp_server", "mcp_tool", "mcp_url", "mcp_command")


class Call:
    """`native` names the event when the payload does not. `known` overrides fields of the payload.

    Its `anchor` is where relative paths start when the payload has no cwd.
    """

    def __init__(
        self,
        dialect: Dialect,
        payload: dict[str, Any],
        native: str | None = None,
        known: dict[str, Any] | None = None,
    ) -> None:
        self.dialect = dialect
        self.payload = payload
        self.native = native or dialect.native_event(payload)
        self.spec = dialect.spec(self.native)
        self.known = known or {}
        self.event_name: str = self.spec["event"]
        becomes = self.spec.get("becomes")
        if becomes and _holds(becomes, lookup(payload, becomes["if"])):
            self.event_name = becomes["event"]
            self.spec = {key: value for key, value in self.spec.items() if key not in becomes.get("loses", ())}
        self.tool: str | None = self.spec.get("tool") or self.text("tool")
        self._changes: tuple[list[FileChange], str | None] | None = None

    def event(self) -> Event:
        return Event.lazy(self.dialect.agent, self.event_name, self._event_field)

    def knowing(self, **fields: Any) -> Call:
        return Call(self.dialect, self.payload, self.native, {**self.known, **fields})

    def value(self, field: str) -> Any:
        """The first of a field's places in the payload that is filled."""
        if field in self.known:
            return self.known[field]
        paths = self.spec.get("fields", {}).get(field, self.dialect.fields.get(field, ()))
        blank = None
        for path in paths:
            value = self.payload if path == "." else lookup(self.payload, path)
            if value == "":
                blank = value
            elif value is not None:
                return value
        return blank

    def text(self, field: str) -> str | None:
        value = self.value(field)
        return str(value) if value and isinstance(value, (str, int)) else None

    def arguments(self) -> Any:
        """The tool's arguments: a dict, or the bare string that some tools take."""
        value = self.value("input")
        if isinstance(value, str) and value.lstrip().startswith("{"):
            try:
                return fastjson.loads(value)
            except ValueError:
                pass
        return {} if value is None or value == "" else value

    def tool_spec(self) -> dict[str, Any]:
        from crosshook.runtime import tools

        return tools.spec_of(self)

    def changes(self) -> tuple[list[FileChange], str | None]:
        """The files touched, and all text about to be written."""
        if self._changes is None:
            from crosshook.runtime import tools

            self._changes = tools.changes(self)
        return self._changes

    def is_one_of(self, kinds: list[str], *, listings: bool = True) -> bool:
        """Whether a hook for these kinds of tool hears of this call. `listings` are tools that only list names."""
        if self.event_name not in TOOL_EVENTS or self.tool is None:
            return True
        spec = self.tool_spec()
        if spec.get("names_only") and not listings:
            return False
        if spec["kind"] in kinds or spec.get("also") in kinds:
            return True
        # A model that is given a patch tool has no other way to write a file.
        return spec["kind"] == "edit" and "write" in kinds and any(file.action == "write" for file in self.changes()[0])

    def fault(self) -> str | None:
        """Why this call cannot be judged, if it cannot."""
        if self.event_name != "pre_tool":
            return None
        if self.value("truncated"):
            return "the agent cut the tool's arguments short"
        return None if self.tool else "it names no tool"

    def _event_field(self, name: str) -> Any:
        if name == "raw":
            return copied(self.payload)
        if name == "native_event":
            return self.native
        if name in ("session_id", "tool_use_id", "cwd", "transcript_path"):
            return self.text(name)
        if name in ("status", "stop_active", "loop_count"):
            return self._turn_field(name)
        if name in ("output", "prompt"):
            return self._prose_field(name)
        if name == "files":
            return [change.resolved(None) for change in self.changes()[0]]
        return self.changes()[1] if name == "content" else self._tool_field(name)

    def _prose_field(self, name: str) -> str | None:
        from crosshook.runtime.results import as_text, unwrapped

        value = self.value(name)
        if name == "prompt":
            return as_text(value)
        if self.tool is None:
            return None
        return as_text(unwrapped(value) if self.dialect.data.get("json_output") else value)

    def _tool_field(self, name: str) -> Any:
        from crosshook.runtime import tools

        if name == "urls":
            return tools.urls(self.tool_spec(), self.arguments()) if self.tool else []
        if self.tool is None or name == "tool":
            return self.tool
        if name == "input":
            return copied(self.arguments())
        if name in _MCP_FIELDS:
            return tools.mcp_field(self, name)
        spec = self.tool_spec()
        if name == "kind":
            return spec["kind"]
        return tools.command(spec, self.arguments())

    def _turn_field(self, name: str) -> Any:
        if name == "status":
            return self.text(name) if self.event_name in (*STOP_EVENTS, "session_end", UNKNOWN) else None
        count = self.value("loop_count")
        count = count if isinstance(count, int) else None
        if name == "loop_count":
            return count
        return self.value("stop_active") is True or (count or 0) >= self.dialect.data.get("stop_active_after", 1)


def _holds(condition: dict[str, Any], value: Any) -> bool:
    if "is" in condition:
        return bool(value == condition["is"])
    return bool(value) and value != condition.get("is_not")
