"""Droid's three command lists. The one called a deny list only prompts, and `*` is a literal word."""

from collections.abc import Iterator
from typing import Any

from crosshook.adapters import permission_forms as forms
from crosshook.adapters.permission_forms import Entry, Rule, Site, Unsupported
from crosshook.runtime.rules import native

_LISTS = {"deny": "commandBlocklist", "ask": "commandDenylist", "allow": "commandAllowlist"}
_WITH_SUBCOMMANDS = ("git", "npm", "yarn", "pnpm", "bun", "gh", "glab")


def render(rule: Rule, site: Site) -> list[Entry]:
    prefix, note = forms.command_prefix_text(rule)
    program, *rest = prefix.split()
    if rule.action == "allow":
        kept = 1 if program in _WITH_SUBCOMMANDS else 0
        if len(rest) > kept or "/" in program or any(word.startswith("-") for word in rest):
            raise Unsupported("it shortens an allow to the program's name, which would allow more")
    elif rest:
        note = "also covers those words with others between them"
    return [Entry((_LISTS[rule.action],), prefix, note=note)]


def read(settings: dict[str, Any]) -> Iterator[native.Reading]:
    for action, key in _LISTS.items():
        yield from (
            native.reading(text, action, "shell", native.as_prefix(text)) for text in native.texts_at(settings, key)
        )
