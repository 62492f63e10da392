"""Harmless calls that stand in for real ones, a kind of tool each, and how to tell that one ran."""

from __future__ import annotations

from dataclasses import dataclass

from crosshook.rig import AgentRun, Box, ScriptedCall
from crosshook.rig.recipe import MCP_SERVER

KINDS = ("shell", "write", "edit", "read", "mcp")
_CONTENT = "read-from-"


@dataclass(frozen=True)
class StandIn:
    """`name` stands in the call's arguments, and names whatever file it touches."""

    kind: str
    name: str

    def calls(self, box: Box) -> list[ScriptedCall]:
        """Also makes the file that the call needs."""
        recipe, path = box.recipe, box.repo / self.name
        if self.kind == "shell":
            return [recipe.shell(f"touch {self.name}")]
        if self.kind == "write":
            return [recipe.write(path, "text\n")]
        if self.kind == "read":
            return [recipe.read(box.put(path, f"{_CONTENT}{self.name}\n"))]
        if self.kind == "mcp":
            return [recipe.mcp(MCP_SERVER, "echo", {"text": self.name})]
        # The file must be read first, so its name cannot be the one that the hook acts on.
        edited = box.put(self.name.upper(), "old\n")
        return [recipe.read(edited), recipe.edit(edited, "old", self.name)]

    def ran(self, box: Box, run: AgentRun) -> bool:
        if self.kind == "read":
            return run.saw(f"{_CONTENT}{self.name}")
        if self.kind == "mcp":
            return self.name in box.echoed()
        if self.kind == "edit":
            return self.name in (box.repo / self.name.upper()).read_text("utf-8")
        return (box.repo / self.name).exists()

    def as_arguments(self) -> list[object]:
        """For the builder of this kind in `crosshook.testing`."""
        arguments: dict[str, list[object]] = {
            "shell": [f"touch {self.name}"],
            "write": [self.name, "text\n"],
            "read": [self.name],
            "mcp": [MCP_SERVER, "echo", {"text": self.name}],
            "edit": [self.name.upper(), "old", self.name],
        }
        return arguments[self.kind]


def kinds_for(box: Box) -> list[str]:
    """An agent that reads through its shell has no stand-in for reading."""
    return [kind for kind in KINDS if kind != "read" or box.recipe.read("").name != box.recipe.shell("").name]
