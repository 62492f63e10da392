"""Arguments and shell lines in a command's text. Between reading and writing they are in Claude Code's syntax."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any

ARGUMENTS = "$ARGUMENTS"
SHELL_LINE = "!`COMMAND`"
_NUMBERED = r"\$(?P<short>\d)(?![\w]|[.,]\d)"
_ARGUMENT = re.compile(rf"\$ARGUMENTS\[(?P<index>\d{{1,3}})\]|\$ARGUMENTS|{_NUMBERED}")
_PIECE = re.compile(rf"(?P<fence>^```.*?^```)|(?<!\S)!`(?P<shell>[^`\n]+)`|{_ARGUMENT.pattern}", re.S | re.M)
_IN_WORDS = "what the user wrote after the command"


def to_usual(text: str, form: Mapping[str, Any]) -> str:
    """From the syntax of the agent whose `form` this is."""
    if form.get("shell_line") == "!{COMMAND}":
        text = re.sub(r"!\{((?:[^{}`\n]|\{\{args\}\}|\{[^{}`\n]*\})+)\}", r"!`\1`", text)
    if form.get("first_argument") == 1:
        text = re.sub(_NUMBERED, lambda found: f"{ARGUMENTS}[{max(int(found['short']) - 1, 0)}]", text)
    return text.replace(form.get("arguments", ARGUMENTS), ARGUMENTS)


def from_usual(text: str, form: Mapping[str, Any], changes: list[str]) -> str:
    """`changes` is told of what the agent has no syntax for, and gets in words."""
    if (form.get("shell_line"), form.get("first_argument")) == (SHELL_LINE, 0):
        return text
    everything: str = form.get("arguments", f"({_IN_WORDS})")

    def argument(found: re.Match[str]) -> str:
        number = found["index"] or found["short"]
        if number is None:
            return everything
        if "first_argument" in form:
            return f"${int(number) + form['first_argument']}"
        changes.append("a numbered argument is described in words")
        return f"(word {int(number) + 1} of {form.get('arguments', _IN_WORDS)})"

    def piece(found: re.Match[str]) -> str:
        if found["fence"]:  # a bare $1 there is most often a script's own
            return re.sub(
                r"(?<!\S)!`[^`\n]+`|\$ARGUMENTS(\[\d+\])?", lambda inner: _PIECE.sub(piece, inner[0]), found[0]
            )
        if not found["shell"]:
            return argument(found)
        used = [each["index"] or each["short"] for each in _ARGUMENT.finditer(found["shell"])]
        command = _ARGUMENT.sub(argument, found["shell"])
        fillable = "first_argument" in form or not any(used)
        if "shell_line" in form and fillable and command.count("{") == command.count("}"):
            return str(form["shell_line"]).replace("COMMAND", command)
        changes.append("the model is asked to run each shell line")
        return f"(run `{command}` and use its output)"

    return _PIECE.sub(piece, text)
