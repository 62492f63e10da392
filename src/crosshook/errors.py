"""The one error that features raise for bad usage or input."""

from __future__ import annotations

from collections.abc import Iterable


class CrosshookError(Exception):
    """A fault the user can mend. The message says where, what, and what to do next."""


def unknown(what: str, value: str, choices: Iterable[str]) -> CrosshookError:
    """An error for a mistyped name, with the nearest choice or else all of them."""
    from crosshook.runtime.suggest import unknown_name

    return CrosshookError(unknown_name(what, value, choices))
