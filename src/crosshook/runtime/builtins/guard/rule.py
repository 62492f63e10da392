"""A rule, what it is shown, and what it finds."""

from __future__ import annotations

from crosshook.runtime.builtins.guard.settings import LEVELS

TYPE_CHECKING = False
if TYPE_CHECKING:
    Setting = str | list[str | int] | None


class GuardRule:
    """`name` is `family.rule`. `harm` completes a sentence that starts with the matched words."""

    __slots__ = ("harm", "instead", "level", "name")

    def __init__(self, name: str, harm: str, instead: str, level: str = "deny") -> None:
        self.name = name
        self.harm = harm
        self.instead = instead
        self.level = level


class Objection:
    __slots__ = ("level", "rule", "setting", "words")

    def __init__(self, rule: GuardRule, level: str, words: str, setting: Setting = None) -> None:
        from crosshook.runtime.secrets.in_text import excerpt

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
