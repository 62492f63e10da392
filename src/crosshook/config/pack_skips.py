"""What `skip` takes out of a pack, and whether it leaves anything that can stop a call."""

from collections.abc import Sequence
from typing import NamedTuple

from crosshook.config.hooks import SKIPPED, default_name
from crosshook.config.model import PACK, Layer


class Skips(NamedTuple):
    names: list[str]
    leave_nothing: bool


def skips_of(pack: Layer, layers: Sequence[Layer]) -> Skips:
    """With those in the packs that it uses, which its `skip` may name too."""
    own = [each.config for each in layers if each.kind == PACK and f"{each.folder}/".startswith(f"{pack.folder}/")]
    tables = [table for config in own for kind in ("hook", "rule") for table in config.data.get(kind, ())]
    names = {table.get("name") or default_name(table["command"]) for table in tables if table.get("mode") == SKIPPED}
    is_left = any(table.get("mode") not in (SKIPPED, "observe") for table in tables) or any(
        "sandbox" in config.data or config.data.get("permissions", {}).get("rules") for config in own
    )
    return Skips(sorted(names), bool(names) and not is_left)
