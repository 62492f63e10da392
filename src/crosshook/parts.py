"""Skills, slash commands, subagents and MCP servers, written once and put into each agent's own form."""

from crosshook.outputs.parts.model import Part, Prompt, Server, Skill, SourceFile, UnsupportedError
from crosshook.outputs.parts.prompts import render_prompt
from crosshook.outputs.parts.reading import parts_of
from crosshook.outputs.parts.servers import render_server

__all__ = [
    "Part",
    "Prompt",
    "Server",
    "Skill",
    "SourceFile",
    "UnsupportedError",
    "parts_of",
    "render_prompt",
    "render_server",
]
