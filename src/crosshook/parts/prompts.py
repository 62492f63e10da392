"""A slash command or a subagent, as one agent's file."""

from __future__ import annotations

import json
import re
from collections.abc import Mapping
from typing import Any

from crosshook.parts.model import Prompt, UnsupportedError

ARGUMENTS = "$ARGUMENTS"
# Dropping one of these would leave a subagent more power than its author gave it.
_LIMITS = ("tools", "disallowedTools", "disallowed-tools", "permissionMode", "hooks")


def render_prompt(prompt: Prompt, form: Mapping[str, Any]) -> bytes:
    """`form` is the agent's table for this kind in parts.toml. Raises UnsupportedError."""
    front: dict[str, Any] = {"name": prompt.name} if prompt.kind == "subagent" else {}
    front |= {"description": prompt.description, **form.get("adds", {})}
    if form.get("keeps_front_matter"):
        front |= prompt.front_matter
    elif limit := next((key for key in _LIMITS if key in prompt.front_matter), None):
        raise UnsupportedError(f'"{limit}" in its front matter has no translation, and it would run without that limit')
    text = prompt.text
    if prompt.kind == "command" and ARGUMENTS in text:
        text = text.replace(ARGUMENTS, form.get("arguments", "(what the user wrote after the command)"))
    style = form.get("form", "markdown")
    if style in ("markdown", "plain"):
        return (with_front_matter(front, text) if style == "markdown" else f"{text}\n").encode()
    table = {**front, form.get("body_key", "prompt"): text}
    if style == "json":
        return f"{json.dumps(table, indent=2)}\n".encode()
    return "".join(f"{key} = {_quoted(value)}\n" for key, value in table.items()).encode()


def with_front_matter(front: Mapping[str, Any], text: str) -> str:
    lines = "".join(f"{_scalar(key)}: {_scalar(value)}\n" for key, value in front.items())
    return f"---\n{lines}---\n\n{text}\n"


def _scalar(value: Any) -> str:
    """Bare where YAML reads it back as the same text."""
    plain = isinstance(value, str) and re.fullmatch(r"[A-Za-z][A-Za-z0-9_-]*", value)
    if plain and value.lower() not in ("true", "false", "null", "yes", "no", "on", "off", "y", "n"):
        return str(value)
    return _quoted(value)


def _quoted(value: Any) -> str:
    """JSON that is also YAML and, for text, TOML."""
    text = json.dumps(value, ensure_ascii=False, default=str)
    return re.sub("[\x7f-\x9f\u2028\u2029\ufeff]", lambda found: f"\\u{ord(found[0]):04x}", text)
