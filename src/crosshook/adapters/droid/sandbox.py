"""Droid's own sandbox, which holds its file tools too. Without bubblewrap it refuses each command."""

from pathlib import Path
from typing import Any

from crosshook.adapters.claude_code.sandbox import is_set_up, overruled_by, switched_off_by
from crosshook.adapters.sandboxing import STATE, Wanted, common_claims
from crosshook.editing import Claim

__all__ = ["claims", "is_set_up", "loosened_by", "overruled_by", "switched_off_by"]


def claims(file: Path, wanted: Wanted) -> list[Claim]:
    """It runs hooks inside too, so they need the state folder. They keep their compiled code in the temp folder."""
    hidden = [path for path in wanted.hidden if path != STATE]
    writable = [*wanted.writable, *[STATE, "/tmp"] * wanted.repairs]
    return common_claims(file, wanted._replace(hidden=hidden, writable=writable, kept=[*wanted.kept, ".factory"]))


def loosened_by(settings: dict[str, Any]) -> list[str]:
    return []
