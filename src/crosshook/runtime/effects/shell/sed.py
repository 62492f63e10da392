"""The text that a sed script adds: replacements and `a`, `i` and `c` text, never the patterns it removes."""

from __future__ import annotations

from crosshook.runtime.effects.shell.escapes import unescape


def added_text(script: str) -> str:
    added: list[str] = []
    position = 0
    while position < len(script):
        letter = script[position]
        position += 1
        if letter == "/":
            position = _field(script, position, "/")[1]
        elif letter == "\\":
            position = _field(script, position + 1, script[position : position + 1])[1]
        elif letter in "sy":
            delimiter = script[position : position + 1]
            position = _field(script, position + 1, delimiter)[1]
            replacement, position = _field(script, position, delimiter)
            added.append(replacement.replace("\\" + delimiter, delimiter))
            while position < len(script) and script[position].isalnum():  # flags
                position += 1
        elif letter in "aic":
            text, position = _field(script, position, "\n")
            added.append(text.lstrip(" ").removeprefix("\\").removeprefix("\n").replace("\\\n", "\n"))
    return "\n".join(unescape(text) for text in added if text)


def _field(script: str, start: int, delimiter: str) -> tuple[str, int]:
    """The text up to an unescaped delimiter, and the position after that."""
    end = start
    while end < len(script) and script[end] != delimiter:
        end += 2 if script[end] == "\\" else 1
    return script[start:end], end + 1
