"""A tool's result, or a prompt in parts, as plain text, and back."""

from __future__ import annotations

from crosshook.runtime import fastjson

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

_STREAMS = ("stdout", "stderr")
TEXT_KEYS = ("output", "text", "message", "file", "content", "result", "error")


def as_text(value: Any, own_keys: Sequence[str] = ()) -> str | None:
    """Falls back on the value's JSON, so that a policy still sees a result of unknown shape."""
    if value is None or isinstance(value, str):
        return value
    if isinstance(value, list):
        return "\n".join(text for each in value if (text := as_text(each, own_keys)))
    if isinstance(value, dict):
        if any(isinstance(value.get(stream), str) for stream in _STREAMS):
            return "\n".join(str(value[stream]) for stream in _STREAMS if value.get(stream))
        if any(_is_bytes(value.get(stream)) for stream in _STREAMS):
            streams = (value[stream] for stream in _STREAMS if _is_bytes(value.get(stream)))
            return "\n".join(bytes(each).decode(errors="replace") for each in streams)
        keys = (*own_keys, *TEXT_KEYS)
        filled = next((value[key] for key in keys if value.get(key)), None)
        if filled is not None:
            return as_text(filled, own_keys)
        if any(value.get(key) == "" for key in keys):
            return ""
    return fastjson.dumps(value)


def _is_bytes(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and all(type(each) is int and 0 <= each < 256 for each in value)


def with_text(value: Any, text: str, own_keys: Sequence[str] = ()) -> Any:
    """A result of the same shape for which `as_text` gives that text. An agent ignores one of another shape."""
    if isinstance(value, list):
        return [{"type": "text", "text": text}]
    if value is None:
        return {"stdout": text, "stderr": "", "interrupted": False}
    if not isinstance(value, dict):
        return text
    if any(isinstance(value.get(stream), str) for stream in _STREAMS):
        return {**value, "stdout": text, "stderr": ""}
    if any(_is_bytes(value.get(stream)) for stream in _STREAMS):
        return {**value, "stdout": list(text.encode()), "stderr": []}
    keys = (*own_keys, *TEXT_KEYS)
    key = next((key for key in keys if value.get(key)), None) or next(
        (key for key in keys if value.get(key) == ""), None
    )
    if key is not None:
        twins = [name for name, part in value.items() if part and part == value[key]]
        return {**value, **dict.fromkeys([key, *twins], with_text(value[key], text, own_keys))}
    edited = unwrapped(text)  # its text was its JSON
    return edited if isinstance(edited, dict) else _all_text(value, text)


def _all_text(value: Any, text: str, key: str = "") -> Any:
    if isinstance(value, dict):
        return {name: _all_text(part, text, name) for name, part in value.items()}
    if isinstance(value, list):
        return [_all_text(part, text) for part in value[:1]]
    return text if isinstance(value, str) and key not in ("type", "mode", "status") else value


def unwrapped(value: Any) -> Any:
    """For agents that send a result object as a JSON string."""
    try:
        parsed = fastjson.loads(value) if isinstance(value, str) and value.startswith("{") else value
    except ValueError:
        return value
    return parsed
