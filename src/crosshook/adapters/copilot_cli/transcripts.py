"""Copilot CLI records each request among the session's events.

Copilot CLI stores its tools under their own names. A hook is sent Claude Code's names for them.
"""

from collections.abc import Iterator

from crosshook.runtime.codec.payload import lookup
from crosshook.runtime.transcripts import PastCall, Query, Transcript, Usage, counts, first_line, home, lines, seconds

_HOOK_NAMES = {
    "bash": "Bash", "create": "Write", "view": "Read", "edit": "Edit", "apply_patch": "Edit",
    "grep": "Grep", "rg": "Grep", "glob": "Glob", "web_fetch": "WebFetch",
}  # fmt: skip


def transcripts(query: Query) -> Iterator[Transcript]:
    folder = home("COPILOT_HOME", "", "~/.copilot") / "session-state"
    for path in query.files(folder, f"{query.session or '*'}/events.jsonl"):
        cwd = lookup(first_line(path, b'"session.start"'), "data.context.cwd")
        if query.takes(path, path.parent.name, cwd):
            yield Transcript(path, path.parent.name, cwd)


def read(query: Query) -> Iterator[Usage]:
    for path, session, _, _ in transcripts(query):
        for line in lines(path, b'"session.usage_record"'):
            used, time = lookup(line, "data.usage"), seconds(line.get("timestamp"), path)
            sent, output, read, written = counts(
                used, "inputTokens", "outputTokens", "cacheReadTokens", "cacheWriteTokens"
            )
            yield Usage(session, time, lookup(used, "model"), sent, output, read, written)


def calls(transcript: Transcript) -> Iterator[PastCall]:
    for line in lines(transcript.path, b'"tool.execution_start"'):
        if line.get("type") == "tool.execution_start" and isinstance(data := line.get("data"), dict):
            name, time = data.get("toolName"), seconds(line.get("timestamp"), transcript.path)
            mcp = {"mcp_server": data.get("mcpServerName"), "mcp_tool": data.get("mcpToolName")}
            tool = _HOOK_NAMES.get(str(name), name)
            yield PastCall(tool, data.get("arguments"), data.get("toolCallId"), time, mcp=mcp)
