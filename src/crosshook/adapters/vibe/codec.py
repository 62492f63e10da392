"""What Mistral Vibe types into a running program may come encoded."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def reshaped(tool: str | None, arguments: Any) -> Any:
    if tool != "process.write" or not isinstance(arguments, dict) or "bytesBase64" not in arguments:
        return arguments
    import binascii

    try:
        text = binascii.a2b_base64(arguments["bytesBase64"]).decode(errors="replace")
    except (TypeError, ValueError):
        return arguments
    return {**{key: value for key, value in arguments.items() if key != "bytesBase64"}, "text": text}
