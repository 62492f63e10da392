"""The error for a fault that the user can mend. It is here so that a handler in a clone can import it too."""

from __future__ import annotations

from collections.abc import Iterable


class CrosshookError(Exception):
    """A fault the user can mend. The message says where, what, and what to do next."""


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


def unknown(what: str, value: str, choices: Iterable[str]) -> CrosshookError:
    """An error for a mistyped name, with the nearest choice or else all of them."""
    return CrosshookError(unknown_name(what, value, choices))


class Refusal(CrosshookError):
    """A fault in a file that stops a command before it writes. `fault` names the place; `advice` is the way out."""

    def __init__(self, fault: str, advice: str) -> None:
        super().__init__(f"{fault}. Nothing was written. {advice}, then run the command again.")
        self.fault, self.advice = fault, advice
