"""JSON laid out for review: a new result changes one line."""

from __future__ import annotations

import json
from typing import Any


def laid_out(value: Any, indent: str = "") -> str:
    """Objects that hold objects or lists take a line for each key; all else stays on one line."""
    if not isinstance(value, dict) or not any(isinstance(item, dict | list) for item in value.values()):
        return json.dumps(value)
    inner = f"{indent}  "
    lines = [f"{inner}{json.dumps(key)}: {laid_out(item, inner)}" for key, item in value.items()]
    return "{\n" + ",\n".join(lines) + f"\n{indent}}}"
