"""A rule, what it is shown, and what it finds."""

from __future__ import annotations

from crosshook.runtime.builtins.guard.policy import LEVELS
from crosshook.runtime.shell.unknown import shown

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any, TypeVar

    from crosshook.runtime.builtins.guard.judge import Judge
    from crosshook.runtime.shell.model import Command

    Test = Callable[[Any, Judge], object]
    SomeTest = TypeVar("SomeTest", bound=Test)

_MAX_WORDS = 200


class Rule:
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
        self.rules: list[Rule] = []
        self.tests: dict[str, list[tuple[Rule, Test]]] = {}

    def rule(self, triggers: str, harm: str, instead: str, level: str = "deny") -> Callable[[SomeTest], SomeTest]:
        """`triggers` are program names, whose test gets a Command, or `@action`s, whose test gets an Access.

        A test returns whether it matches, or the words to show when the command's own would say too little.
        `@agent` stands for any coding agent's program, and `@computed` for one whose name is an unknown.
        """

        def register(test: SomeTest) -> SomeTest:
            rule = Rule(f"{self.name}.{test.__name__.replace('_', '-')}", harm, instead, level)
            self.rules.append(rule)
            for trigger in triggers.split():
                self.tests.setdefault(trigger, []).append((rule, test))
            return test

        return register


class Access:
    """One thing done to a `target`, by any route: a program, a redirection, a one-liner or a tool.

    read, send, create, overwrite, edit, delete, delete-tree, move, link, disable (loses a permission bit), and
    unpack (unknown files land below it) take a resolved path, which may hold globs and unknowns. fetch takes a URL;
    sql, text and prompt take text; call takes the Event. The rest (drop, destroy, run-download, send-environment,
    unreadable) say all by their name. `listed` says that `find` or the like supplied the path.
    """

    __slots__ = ("action", "command", "listed", "target", "words")

    def __init__(self, action: str, target: Any, command: Command | None, words: str = "") -> None:
        self.action = action
        self.target = target
        self.command = command
        self.words = words
        self.listed = False

    def __str__(self) -> str:
        return shown(self.words) or str(self.command)


class Finding:
    __slots__ = ("level", "rule", "words")

    def __init__(self, rule: Rule, level: str, words: str) -> None:
        from crosshook.runtime.secrets import redact

        self.rule = rule
        self.level = level
        words = " ".join(redact(words[: 20 * _MAX_WORDS]).split())
        self.words = words if len(words) <= _MAX_WORDS else words[:_MAX_WORDS] + "..."

    def __str__(self) -> str:
        return f"[{self.rule.name}] `{self.words}` {self.rule.harm}. Instead: {self.rule.instead}."


def strictest_first(findings: list[Finding]) -> list[Finding]:
    """The findings that have an effect."""
    return sorted((each for each in findings if each.level != "off"), key=lambda each: LEVELS.index(each.level))
