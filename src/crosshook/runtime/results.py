"""A tool's result, or a prompt in parts, as plain text."""

from __future__ import annotations

from crosshook.runtime import fastjson

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_STREAMS = ("stdout", "stderr")
TEXT_KEYS = (
    "llmContent",
    "text_result_for_llm",
    "textResultForLlm",
    "output_for_prompt",
    "output",
    "text",
    "message",
    "file",
    "content",
    "result",
    "error",
)


def as_text(value: Any) -> str | None:
    """Falls back on the value's JSON, so that a policy still sees a result of unknown shape."""
    if value is None or isinstance(value, str):
        return value
    if isinstance(value, list):
        return "\n".join(text for text in map(as_text, value) if text)
    if isinstance(value, dict):
        if any(isinstance(value.get(stream), str) for stream in _STREAMS):
            return "\n".join(str(value[stream]) for stream in _STREAMS if value.get(stream))
        filled = next((value[key] for key in TEXT_KEYS if value.get(key)), None)
        if filled is not None:
            return as_text(filled)
        if any(value.get(key) == "" for key in TEXT_KEYS):
            return ""
    return fastjson.dumps(value)


def unwrapped(value: Any) -> Any:
    """For agents that send a result object as a JSON string."""
    try:
        parsed = fastjson.loads(value) if isinstance(value, str) and value.startswith("{") else value
    except ValueError:
        return value
    return parsed
