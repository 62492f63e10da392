"""What the last sync left in `.crosshook/hooks.json`."""

from __future__ import annotations

from typing import Any, TypedDict

from crosshook.config.scope import Scope
from crosshook.runtime import fastjson


class LastCompiled(TypedDict, total=False):
    release: str  # 0.1.0 did not record it
    source: str  # the checksum of crosshook.toml
    sources: dict[str, str]  # the same for each package's
    tables: dict[str, Any]
    hooks: list[Any]


def last_compiled(scope: Scope) -> LastCompiled:
    """Empty if there is no such file, or it cannot be read."""
    try:
        listed = fastjson.load_file(str(scope.folder / "hooks.json"))
        kinds = {"release": str, "source": str, "sources": dict, "tables": dict, "hooks": list}
        found: Any = {key: listed[key] for key, kind in kinds.items() if isinstance(listed.get(key), kind)}
    except (OSError, ValueError, AttributeError, RecursionError):
        found = {}
    compiled: LastCompiled = found
    return compiled
