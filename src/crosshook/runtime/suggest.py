"""The wording for a mistyped name."""

from __future__ import annotations

from collections.abc import Iterable


def unknown_name(what: str, value: str, choices: Iterable[str]) -> str:
    import difflib

    names = list(choices)
    if not names:
        return f'there is no {what} "{value}", nor any other'
    typed = value.lower().replace("-", "_")
    starting = [name for name in names if typed and name.startswith(typed)]
    near = starting or difflib.get_close_matches(typed, names, n=1, cutoff=0.6)
    guess = f' Did you mean "{near[0]}"?' if near else ""
    return f'unknown {what} "{value}".{guess} Choices: {", ".join(names)}'
