"""A slash command or a subagent, as one agent's file."""

from __future__ import annotations

import json
import re
from collections.abc import Mapping
from typing import Any

from crosshook.features.parts.limits import TRANSLATED_KEYS, limit_keys, limits_in
from crosshook.features.parts.model import USUAL_AGENT, Prompt
from crosshook.features.parts.placeholders import from_usual

_ONLY_LABELS = ("color", "argument-hint", "mode", "kind", "disable-model-invocation")


def render_prompt(prompt: Prompt, form: Mapping[str, Any], changes: list[str] | None = None) -> bytes:
    """`form` is the agent's table for this kind in parts.toml, and `changes` is told how the result falls short.

    Raises UnsupportedError.
    """
    told = [] if changes is None else changes
    front: dict[str, Any] = {"name": prompt.name} if prompt.kind == "subagent" else {}
    front |= {"description": prompt.description, **form.get("adds", {})}
    if form.get("keeps_front_matter") and prompt.owner in (None, USUAL_AGENT):
        front |= prompt.front_matter
    else:
        front |= limit_keys(limits_in(prompt.front_matter, prompt.kind, prompt.owner or USUAL_AGENT), form, told)
        dropped = (key for key in prompt.front_matter if key not in (*TRANSLATED_KEYS, *_ONLY_LABELS))
        told.extend(f'"{key}" stays behind' for key in dropped)
    text = from_usual(prompt.text, form, told) if prompt.kind == "command" else prompt.text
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
