"""Reading what an agent sends."""

from __future__ import annotations

import os

from crosshook.runtime import fastjson

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

MAX_BYTES = 64 * 1024 * 1024 + 64 * 1024  # 64 MiB of content, and room for the envelope
_CHUNK = 1 << 18
_QUIET_SECONDS = 0.05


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


def read(descriptor: int) -> dict[str, Any]:
    """Stops at one whole JSON object, because some agents never close the pipe."""
    data = bytearray()
    while chunk := os.read(descriptor, _CHUNK):
        first = not data
        if len(data) <= MAX_BYTES:  # past the limit keep draining, or the agent's write fails
            data += chunk
        if chunk.rstrip().endswith(b"}") and (first or _is_quiet(descriptor)):
            try:
                return decode(bytes(data))
            except PayloadError:
                continue
    return decode(bytes(data))


def _is_quiet(descriptor: int) -> bool:
    """Parsing only at a pause keeps a payload full of braces from being parsed once per chunk."""
    import select

    try:
        return not select.select([descriptor], [], [], _QUIET_SECONDS)[0]
    except OSError:  # Windows cannot select on a pipe
        return True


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
