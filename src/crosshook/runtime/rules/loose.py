"""Picks values out of an agent's own JSON or TOML. The runtime has no reader for TOML, nor for JSON with comments."""

from __future__ import annotations

import re
from typing import Any

from crosshook.runtime import fastjson

_TEXT = r"""(?:"(?:[^"\\\n]|\\.)*"|'[^'\n]*')"""


def values(text: str, key: str) -> list[str]:
    """The texts that JSON or TOML gives to every key of this name."""
    text = re.sub(rf"({_TEXT})|(?:#|//).*", r"\1", text)
    given = re.findall(rf'\b{key}"?\s*[:=]\s*(\[(?:\s*{_TEXT}\s*,?)*|{_TEXT})', text)
    quoted = (each for value in given for each in re.findall(_TEXT, value))
    return [each[1:-1] if each[0] == "'" else fastjson.loads(each) for each in quoted]


def json_in(text: str) -> Any:
    """It may have comments and trailing commas. No text is an empty object."""
    text = re.sub(rf"({_TEXT})|,(?=\s*[]}}])", r"\1", re.sub(rf"({_TEXT})|//.*|(?s:/\*.*?\*/)", r"\1", text))
    return fastjson.loads(text.strip() or "{}")
