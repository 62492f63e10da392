"""One payload in one dialect: its event, its fields and its tool. It does no I/O."""

from __future__ import annotations

from crosshook.runtime import fastjson
from crosshook.runtime.codec.payload import lookup

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from crosshook.runtime.codec.dialect import Dialect
    from crosshook.runtime.codec.specs import Becomes, ToolSpec
    from crosshook.runtime.event import Event
    from crosshook.runtime.values import FileChange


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
            self.spec = self.spec.copy()
            for form in becomes.get("loses", ()):
                self.spec.pop(form, None)  # type: ignore[misc]
        self.tool: str | None = self.spec.get("tool") or self.text("tool")
        self.changes: tuple[list[FileChange], str | None] | None = None  # kept here once an Event has worked them out
        self.event: Event | None = None  # see `shared_event`

    def overriding(self, **fields: Any) -> Call:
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
                value = fastjson.loads(value)
            except ValueError:
                pass
        if self.dialect.data.get("reshapes"):
            value = self.dialect.code().reshaped(self.tool, value)
        return {} if value is None or value == "" else value

    def tool_spec(self) -> ToolSpec:
        data = self.dialect.data
        listed = None if self.text("mcp_server") else self._variant() or self.dialect.tools.get(self.tool or "")
        spec: ToolSpec = listed or {"kind": "mcp" if self.text("mcp_server") or self.mcp_name() else "other"}
        if "argument_names" in data:
            spec = {**spec, "other_names": data["argument_names"]}
        if listed or spec["kind"] == "mcp" or self.tool in data.get("harmless_tools", ()):
            return spec
        from crosshook.runtime.codec.unlisted import inferred

        return inferred(self.tool or "", spec, self.arguments())

    def _variant(self) -> ToolSpec | None:
        """For a tool whose kind depends on an argument."""
        for variant in self.dialect.data.get("variants", ()):
            arguments = self.arguments() if variant.get("tool", self.tool) == self.tool else None
            if isinstance(arguments, dict) and all(arguments.get(key) == is_ for key, is_ in variant["when"].items()):
                return variant
        return None

    def mcp_name(self) -> tuple[str | None, str] | None:
        """The server and the tool, where the tool's name is an MCP tool's."""
        naming, name = self.dialect.data.get("mcp"), self.tool or ""
        if not naming or not name.startswith(naming["prefix"]):
            return None
        rest, separator = name[len(naming["prefix"]) :], naming.get("separator")
        server = self.text("mcp_server")
        if separator and server and rest.startswith(server + separator):
            return server, rest[len(server + separator) :]
        if separator and separator in rest:
            server, _, tool = rest.partition(separator)
            return server, tool
        return (None, rest) if naming["prefix"] else None

    def fault(self) -> str | None:
        """Why this call cannot be judged, if it cannot."""
        if self.event_name != "pre_tool":
            return None
        if self.value("truncated"):
            return "the agent cut the tool's arguments short"
        return None if self.tool else "it names no tool"


def _holds(condition: Becomes, value: Any) -> bool:
    if "is" in condition:
        return bool(value == condition["is"])
    return bool(value) and value != condition.get("is_not")
