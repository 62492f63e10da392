"""Codex's Starlark rules: a literal prefix of words, in which `*` would be a word like any other."""

from __future__ import annotations

import ast
import json
import shlex
from collections.abc import Iterator
from itertools import islice, product
from typing import Any

from crosshook.adapters import permission_forms as forms
from crosshook.adapters import permission_reading as own
from crosshook.adapters.permission_forms import Entry, Rule, Site, Unsupported

_DECISIONS = {"deny": "forbidden", "ask": "prompt"}
_MAX_CHOICES = 100


def render(rule: Rule, site: Site) -> list[Entry]:
    words, note = forms.command_prefix(rule, "\\")
    if "=" in words[0] or not words[0].strip():
        raise Unsupported("it needs a plain program name first")
    pattern, why = (json.dumps(value, ensure_ascii=False) for value in (words, f"crosshook rule {rule}"))
    line = f'prefix_rule(pattern={pattern}, decision="{_DECISIONS[rule.action]}", justification={why})\n'
    return [Entry((), line, note=note)]


def read(settings: dict[str, Any]) -> Iterator[own.Reading]:
    """The file is parsed, never run."""
    actions = {decision: action for action, decision in _DECISIONS.items()}
    try:
        statements = ast.parse(settings["text"]).body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        yield own.Reading("its rules", "all", None, why="the file cannot be parsed")
        return
    for statement in statements:
        text = ast.unparse(statement)[:80]
        try:
            call: Any = statement
            given = {each.arg: ast.literal_eval(each.value) for each in call.value.keywords}
            choices = [[word] if isinstance(word, str) else word for word in given["pattern"]]
            commands = [shlex.join(words) for words in islice(product(*choices), _MAX_CHOICES + 1)]
            action = actions.get(given.get("decision", "allow"), "allow")
        except (AttributeError, ValueError, KeyError, TypeError):
            commands = []
        if not 0 < len(commands) <= _MAX_CHOICES or "*" in "".join(commands):
            yield own.Reading(text, "rule", None, why="it is no plain prefix_rule")
        else:  # an allow there also leaves the sandbox
            yield from (own.reading(each, action, "shell", f"{each} *", exact=action != "allow") for each in commands)
