"""Reading what an agent sends."""

from __future__ import annotations

from crosshook.runtime import fastjson

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

MAX_BYTES = 64 * 1024 * 1024 + 64 * 1024  # 64 MiB of content, and room for the envelope


class PayloadError(ValueError):
    """The agent's payload cannot be read. The message never quotes it."""


def decode(payload: dict[str, Any] | str | bytes) -> dict[str, Any]:
    if isinstance(payload, dict):
        return payload
    if not isinstance(payload, (str, bytes, bytearray)):
        raise PayloadError("it is not a JSON object")
    if len(payload) > MAX_BYTES:
        raise PayloadError("it is larger than 64 MiB")
    if not isinstance(payload, str):
        utf16 = payload[:2] in (b"\xff\xfe", b"\xfe\xff")
        payload = payload.decode("utf-16" if utf16 else "utf-8", "replace")
    text = payload.lstrip("\ufeff \t\r\n")  # Cursor on Windows sends one BOM, or two
    if not text:
        raise PayloadError("it is empty")
    try:
        value = fastjson.loads(text)
    except ValueError:
        raise PayloadError("it is not valid JSON, is cut short, or is nested too deeply") from None
    if not isinstance(value, dict):
        raise PayloadError("it is not a JSON object")
    return value


def lookup(value: Any, path: str) -> Any:
    """The value at a dotted path such as `extra.result` or `roots.0`, or None."""
    for key in path.split("."):
        if isinstance(value, dict):
            value = value.get(key)
        elif isinstance(value, list) and key.isdigit() and int(key) < len(value):
            value = value[int(key)]
        else:
            return None
    return value


def copied(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: copied(item) for key, item in value.items()}
    return [copied(item) for item in value] if isinstance(value, list) else value
