"""Droid's own sandbox, which holds its file tools too. Without bubblewrap it refuses each command."""

from pathlib import Path
from typing import Any

from crosshook.adapters.sandboxing import STATE, Wanted, common_claims, disabled_by, is_enabled
from crosshook.editing import Claim

is_set_up, switched_off_by, overruled_by = is_enabled, disabled_by, disabled_by


def claims(file: Path, wanted: Wanted) -> list[Claim]:
    """It runs hooks inside too, so they need the state folder. They keep their compiled code in the temp folder."""
    hidden = [path for path in wanted.hidden if path != STATE]
    writable = [*wanted.writable, *[STATE, "/tmp"] * wanted.repairs]
    return common_claims(file, wanted._replace(hidden=hidden, writable=writable, kept=[*wanted.kept, ".factory"]))


def loosened_by(settings: dict[str, Any]) -> list[str]:
    return []
