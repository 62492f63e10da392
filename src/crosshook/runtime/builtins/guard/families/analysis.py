"""What the guard cannot read."""

from __future__ import annotations

from crosshook.runtime.builtins.guard.rule import Family

TYPE_CHECKING = False
if TYPE_CHECKING:
    from crosshook.runtime.builtins.guard.judge import Judge
    from crosshook.runtime.builtins.guard.rule import Access

FAMILY = Family("analysis")


@FAMILY.rule("@unreadable", "cannot be analysed", "fix its syntax, or split it into simpler commands", "ask")
def unreadable(access: Access, judge: Judge) -> bool:
    return True
