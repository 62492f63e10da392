"""Copilot CLI stores its tools under their own names. A hook is sent Claude Code's names for them."""

from __future__ import annotations

from collections.abc import Iterator

from crosshook.adapters.copilot_cli.usage import transcripts as transcripts
from crosshook.adapters.past_calls import PastCall
from crosshook.runtime.store.usage import Transcript, lines, seconds

_HOOK_NAMES = {
    "bash": "Bash", "create": "Write", "view": "Read", "edit": "Edit", "apply_patch": "Edit",
    "grep": "Grep", "rg": "Grep", "glob": "Glob", "web_fetch": "WebFetch",
}  # fmt: skip


def calls(transcript: Transcript) -> Iterator[PastCall]:
    for line in lines(transcript.path, b'"tool.execution_start"'):
        if line.get("type") == "tool.execution_start" and isinstance(data := line.get("data"), dict):
            name, time = data.get("toolName"), seconds(line.get("timestamp"), transcript.path)
            mcp = {"mcp_server": data.get("mcpServerName"), "mcp_tool": data.get("mcpToolName")}
            tool = _HOOK_NAMES.get(str(name), name)
            yield PastCall(tool, data.get("arguments"), data.get("toolCallId"), time, mcp=mcp)
