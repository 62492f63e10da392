"""The one error that features raise for bad usage or input."""

from __future__ import annotations

from collections.abc import Iterable

from crosshook.runtime.error import CrosshookError as CrosshookError


def unknown(what: str, value: str, choices: Iterable[str]) -> CrosshookError:
    """An error for a mistyped name, with the nearest choice or else all of them."""
    from crosshook.runtime.suggest import unknown_name

    return CrosshookError(unknown_name(what, value, choices))


class Refusal(CrosshookError):
    """A fault in a file that stops a command before it writes. `fault` names the place; `advice` is the way out."""

    def __init__(self, fault: str, advice: str) -> None:
        super().__init__(f"{fault}. Nothing was written. {advice}, then run the command again.")
        self.fault, self.advice = fault, advice
