"""A rule, what it is shown, and what it finds."""

from __future__ import annotations

from crosshook.runtime.builtins.guard.settings import LEVELS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any, TypeVar

    from crosshook.runtime.builtins.guard.judge import Judge

    Setting = str | list[str | int] | None
    Test = Callable[[Any, Judge], object]
    SomeTest = TypeVar("SomeTest", bound=Test)


class GuardRule:
    """`name` is `family.rule`. `harm` completes a sentence that starts with the matched words."""

    __slots__ = ("harm", "instead", "level", "name")

    def __init__(self, name: str, harm: str, instead: str, level: str = "deny") -> None:
        self.name = name
        self.harm = harm
        self.instead = instead
        self.level = level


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


class Objection:
    __slots__ = ("level", "rule", "setting", "words")

    def __init__(self, rule: GuardRule, level: str, words: str, setting: Setting = None) -> None:
        from crosshook.runtime.matching.secrets import excerpt

        self.rule = rule
        self.level = level
        self.setting = setting  # the key of [guard] that the team wrote it in
        self.words = excerpt(words)

    @property
    def is_final(self) -> bool:
        """Whether `crosshook allow` may not lift it."""
        name = self.rule.name
        return (
            name.startswith("self-protection.")
            or name.endswith(".broken")
            or (self.level == "deny" and bool(self.setting))
        )

    def __str__(self) -> str:
        return f"[{self.rule.name}] `{self.words}` {self.rule.harm}. Instead: {self.rule.instead}."


def strictest_first(objections: list[Objection]) -> list[Objection]:
    """The objections that have an effect."""
    return sorted((each for each in objections if each.level != "off"), key=lambda each: LEVELS.index(each.level))
