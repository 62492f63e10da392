"""OpenClaw's `process` tool has several ways to type into a running program."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def reshaped(tool: str | None, arguments: Any) -> Any:
    """All that is typed, as `data`."""
    if tool != "process" or not isinstance(arguments, dict):
        return arguments
    typed = [arguments.get("data"), arguments.get("text"), arguments.get("literal")]
    codes, keys = (value if isinstance(value, list) else [] for value in map(arguments.get, ("hex", "keys")))
    for code in codes:
        try:
            typed.append(chr(int(code, 16)))
        except (TypeError, ValueError, OverflowError):
            pass
    typed += [{"enter": "\n", "return": "\n", "space": " ", "tab": "\t"}.get(str(key).lower(), key) for key in keys]
    return {**arguments, "data": "".join(part for part in typed if isinstance(part, str))}
