"""The rules, one module per family. A call loads only those that have a rule for its programs and accesses.

To add a rule, write it in its family's module and run scripts/guard-rules.
"""

from __future__ import annotations

from crosshook.runtime.builtins.guard.rule import GuardRule
from crosshook.runtime.builtins.guard.triggers import TRIGGERS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any, TypeVar

    from crosshook.runtime.builtins.guard.judge import Judge

    Test = Callable[[Any, Judge], object]
    SomeTest = TypeVar("SomeTest", bound=Test)

CHANGES = "@create @overwrite @edit @delete @delete-tree @move @link @disable @unpack"
_loaded: dict[str, list[Family]] = {}


class Family:
    """The rules of one module. A rule is named after its function."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.rules: list[GuardRule] = []
        self.tests: dict[str, list[tuple[GuardRule, Test]]] = {}

    def rule(self, triggers: str, harm: str, instead: str, level: str = "deny") -> Callable[[SomeTest], SomeTest]:
        """`triggers` are program names, whose test gets a SimpleCommand, or `@action`s, whose test gets an Access.

        A test returns whether it matches, or the words to show when the command's own would say too little.
        `@agent` stands for any coding agent's program, and `@computed` for one whose name is an unknown.
        """

        def register(test: SomeTest) -> SomeTest:
            rule = GuardRule(f"{self.name}.{test.__name__.replace('_', '-')}", harm, instead, level)
            self.rules.append(rule)
            for trigger in triggers.split():
                self.tests.setdefault(trigger, []).append((rule, test))
            return test

        return register


def load(module: str) -> Family:
    family: Family = __import__(f"{__name__}.{module}", fromlist=["FAMILY"]).FAMILY
    return family


def triggered_by(trigger: str) -> list[Family]:
    if trigger not in _loaded:
        _loaded[trigger] = [load(module) for module, triggers in TRIGGERS.items() if f" {trigger} " in f" {triggers} "]
    return _loaded[trigger]
