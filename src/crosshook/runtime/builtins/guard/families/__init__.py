"""The rules, one module per family. A call loads only those that have a rule for its programs and accesses.

To add a rule, write it in its family's module and run scripts/guard-rules.
"""

from __future__ import annotations

from crosshook.runtime.builtins.guard.triggers import TRIGGERS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from crosshook.runtime.builtins.guard.rule import Family

CHANGES = "@create @overwrite @edit @delete @delete-tree @move @link @disable @unpack"
_loaded: dict[str, list[Family]] = {}


def load(module: str) -> Family:
    family: Family = __import__(f"{__name__}.{module}", fromlist=["FAMILY"]).FAMILY
    return family


def triggered_by(trigger: str) -> list[Family]:
    if trigger not in _loaded:
        _loaded[trigger] = [load(module) for module, triggers in TRIGGERS.items() if f" {trigger} " in f" {triggers} "]
    return _loaded[trigger]
