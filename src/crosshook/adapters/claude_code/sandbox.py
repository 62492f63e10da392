"""Claude Code's own sandbox. It hides ssh's keys by itself, and its Read tool heeds only permission rules."""

from pathlib import Path
from typing import Any

from crosshook.adapters.sandboxing import Wanted, common_claims, disabled_by, is_enabled, key_patterns
from crosshook.editing import Claim, value_at
from crosshook.editing.claims import Item, Member

# Left to itself it would approve every confined command, let the model opt out, and run bare without bubblewrap.
_SHUT = {"autoAllowBashIfSandboxed": False, "allowUnsandboxedCommands": False, "failIfUnavailable": True}
is_set_up, switched_off_by, overruled_by = is_enabled, disabled_by, disabled_by


def claims(file: Path, wanted: Wanted) -> list[Claim]:
    found = common_claims(file, wanted)
    found += [Member(file, ("sandbox", key), value) for key, value in _SHUT.items()]
    for path in (*key_patterns(), *wanted.hidden):
        spelt = path if path.startswith("~") else f"/{path}"
        found.append(Item(file, ("permissions", "deny"), f"Read({spelt})"))
    return found


def loosened_by(settings: dict[str, Any]) -> list[str]:
    return [
        f"sandbox.{key}"
        for key in ("allowUnsandboxedCommands", "excludedCommands")
        if value_at(settings, ["sandbox", key])
    ]
