"""An older release never writes over what a newer one wrote."""

from __future__ import annotations

import re
from pathlib import Path

from crosshook import __version__
from crosshook.editing.text import refusal


def rank(release: str) -> tuple[list[int], bool]:
    """A candidate, such as 0.3.0rc1, comes before its release."""
    numbers = re.match(r"[\d.]{0,40}", release)
    assert numbers
    return [int(part) for part in numbers[0].split(".") if part], not re.match("[a-z]", release[numbers.end() :])


def refuse_newer(release: str | None, path: Path) -> None:
    if release and rank(release) > rank(__version__):
        what = f"crosshook {release} wrote this wiring, and this is crosshook {__version__}, which would downgrade it"
        raise refusal(path, what, f"Upgrade crosshook to {release} or later")
