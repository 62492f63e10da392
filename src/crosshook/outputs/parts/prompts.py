"""A slash command or a subagent, as one agent's file. Until then its placeholders are in Claude Code's syntax."""

import json
import re
from collections.abc import Mapping
from typing import Any

from crosshook.outputs.parts.limits import TRANSLATED_KEYS, limit_keys, limits_in
from crosshook.outputs.parts.model import USUAL_AGENT, Prompt

_ONLY_LABELS = ("color", "argument-hint", "mode", "kind", "disable-model-invocation")
ARGUMENTS = "$ARGUMENTS"
SHELL_LINE = "!`COMMAND`"
_NUMBERED = r"\$(?P<short>\d)(?![\w]|[.,]\d)"
_ARGUMENT = re.compile(rf"\$ARGUMENTS\[(?P<index>\d{{1,3}})\]|\$ARGUMENTS|{_NUMBERED}")
_PIECE = re.compile(rf"(?P<fence>^```.*?^```)|(?<!\S)!`(?P<shell>[^`\n]+)`|{_ARGUMENT.pattern}", re.S | re.M)
_IN_WORDS = "what the user wrote after the command"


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
