"""Codex's Starlark rules: a literal prefix of words, in which `*` would be a word like any other."""

import json
from collections.abc import Iterator
from typing import Any

from crosshook.adapters import permission_forms as forms
from crosshook.adapters.permission_forms import Entry, Rule, Site, Unsupported
from crosshook.runtime.rules import native

_DECISIONS = {"deny": "forbidden", "ask": "prompt"}


def render(rule: Rule, site: Site) -> list[Entry]:
    words, note = forms.command_prefix(rule, "\\")
    if "=" in words[0] or not words[0].strip():
        raise Unsupported("it needs a plain program name first")
    pattern, why = (json.dumps(value, ensure_ascii=False) for value in (words, f"crosshook rule {rule}"))
    line = f'prefix_rule(pattern={pattern}, decision="{_DECISIONS[rule.action]}", justification={why})\n'
    return [Entry((), line, note=note)]


def read(settings: dict[str, Any]) -> Iterator[native.Reading]:
    return native.prefix_rules(settings["text"])
