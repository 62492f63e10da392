"""Cursor's agent transcripts, as others have described them. They hold no times, and no folder but in their path."""

import re
from collections.abc import Iterator
from pathlib import Path

from crosshook.runtime.transcripts import PastCall, Query, Transcript, tool_use_blocks

# A hook is sent these under other names than the model uses.
_HOOK_KEYS = {"Write": {"path": "file_path", "contents": "content"}, "Shell": {"working_directory": "cwd"}}
_HOOK_KEYS |= {tool: {"path": "file_path"} for tool in ("Read", "Delete", "Grep")}


def transcripts(query: Query) -> Iterator[Transcript]:
    for project in sorted(Path("~/.cursor/projects").expanduser().glob("*")):
        for root in (root for root in query.roots if _dashed(project.name) == _dashed(root)):
            for path in sorted(project.glob("agent-transcripts/**/*.jsonl")):
                session = path.relative_to(project).parts[1].removesuffix(".jsonl")
                if query.wants(session, root):
                    yield Transcript(path, session, root)


def calls(transcript: Transcript) -> Iterator[PastCall]:
    for call in tool_use_blocks(transcript):
        call, given = call._replace(tool="Read") if call.tool == "ReadFile" else call, call.arguments
        if call.tool in ("CallMcpTool", "CallDynamicTool") and isinstance(given, dict):
            mcp = {"mcp_server": given.get("server") or given.get("namespace"), "mcp_tool": given.get("toolName")}
            yield call._replace(tool=given.get("toolName"), arguments=given.get("arguments"), mcp=mcp)
        elif isinstance(given, dict):
            renamed = _HOOK_KEYS.get(str(call.tool), {})
            yield call._replace(arguments={renamed.get(key, key): value for key, value in given.items()})
        else:  # ApplyPatch takes bare text.
            yield call._replace(arguments={"patch": given})


def _dashed(path: str) -> str:
    return re.sub(r"[^a-z0-9]+", "-", path.lower()).strip("-")
