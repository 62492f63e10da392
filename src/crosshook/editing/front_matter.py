"""Reads front matter as loosely as agents do."""

import re
from pathlib import Path
from typing import Any

from crosshook.editing.document import parse_data
from crosshook.runtime.errors import CrosshookError

_FRONT = re.compile(r"\s*---[ \t]*\n(.*?)^---[ \t]*$", re.S | re.M)
_KEY = re.compile(r"^([\w-]+):(?=\s|$)", re.M)
_AS_YAML = Path("front matter.yaml")


def split_front_matter(text: str) -> tuple[dict[str, Any], str]:
    """Its keys, and the text after it. Line ends come out as LF."""
    text = re.sub(r"\r\n?", "\n", text)
    found = _FRONT.match(text)
    if not found:
        return {}, text
    front = _table(found[1])
    if front is None:
        # Agents also read `hint: [a] [b]` and `description: Use when: x`, which are not YAML.
        _, *pieces = _KEY.split(found[1])
        front = {key: _value(key, rest) for key, rest in zip(pieces[::2], pieces[1::2], strict=True)}
        if not front:
            return {}, text  # prose between two rules
    return {str(key): value for key, value in front.items()}, text[found.end() :]


def words_in(value: Any) -> list[str]:
    """A list, or one text whose items stand apart by commas outside any brackets."""
    items = value if isinstance(value, list) else re.findall(r"(?:\([^()]*\)|\{[^{}]*\}|[^,])+", str(value or ""))
    return [word for item in items if (word := str(item).strip().strip("\"'"))]


def _table(text: str) -> dict[Any, Any] | None:
    try:
        value = parse_data(text.encode("utf-8", "replace"), _AS_YAML)
    except CrosshookError:
        return None
    return value if isinstance(value, dict) else None


def _value(key: str, rest: str) -> Any:
    table = _table(f"{key}:{rest}")
    return table[key] if table and list(table) == [key] else rest.strip()
