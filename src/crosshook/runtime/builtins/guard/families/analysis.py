"""What the guard cannot read."""

from __future__ import annotations

from crosshook.runtime.builtins.guard import families
from crosshook.runtime.builtins.guard.rule import Family
from crosshook.runtime.builtins.guard.triggers import TRIGGERS
from crosshook.runtime.unhooked import HARM, INSTEAD

TYPE_CHECKING = False
if TYPE_CHECKING:
    from crosshook.runtime.builtins.guard.judge import Judge
    from crosshook.runtime.effects.access import Access

FAMILY = Family("analysis")


@FAMILY.rule("@unreadable", "cannot be analysed", "fix its syntax, or split it into simpler commands", "ask")
def unreadable(access: Access, judge: Judge) -> bool:
    if "`" not in judge.text:
        return True
    from crosshook.runtime.builtins.guard.stray_backticks import is_harmless_search

    return not is_harmless_search(judge)


@FAMILY.rule("@unhooked", HARM, INSTEAD, "ask")
def unhooked(access: Access, judge: Judge) -> bool:
    """Only while the guard holds a deny that the route would get past."""
    rules = (rule for module in TRIGGERS for rule in families.load(module).rules)
    return any(custom.get("level", "deny") == "deny" for custom in judge.settings.custom) or any(
        judge.settings.level(rule.name, rule.level) == "deny" for rule in rules
    )
