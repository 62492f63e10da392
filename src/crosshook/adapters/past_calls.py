"""What an agent's history.py gives: `transcripts(query)`, and `calls(transcript)` in the order they were made."""

from __future__ import annotations

import json
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from crosshook.runtime.codec.payload import lookup
from crosshook.runtime.store.usage import Transcript, lines, seconds


class PastCall(NamedTuple):
    """A call that the model made, named and shaped as a hook would have been sent it. It may not have run."""

    tool: Any
    arguments: Any
    id: Any
    time: float
    cwd: Any = None  # Where it differs from the transcript's.
    mcp: Mapping[str, Any] | None = None  # `mcp_server` and `mcp_tool`, where the tool's name does not tell them.


def objects(value: Any) -> list[dict[str, Any]]:
    """The objects in what should be a list of them."""
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def parsed(text: Any) -> Any:
    """JSON that is stored as text. Anything else stays as it is."""
    try:
        return json.loads(text)
    except (TypeError, ValueError, RecursionError):
        return text


def tool_use_blocks(transcript: Transcript) -> Iterator[PastCall]:
    """The calls in a file of messages in Anthropic's form."""
    for line in lines(transcript.path, b'"tool_use"'):
        for block in objects(lookup(line, "message.content")):
            if block.get("type") == "tool_use":
                time = seconds(line.get("timestamp"), transcript.path)
                yield PastCall(block.get("name"), block.get("input"), block.get("id"), time, line.get("cwd"))
