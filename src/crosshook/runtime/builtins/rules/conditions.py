"""What narrows a rule besides its subject: `except`, `paths`, `branch` and `exists`."""

from __future__ import annotations

import os

from crosshook.runtime.effects.shell.unknown import shown
from crosshook.runtime.matching.commands import command_matches, split_commands
from crosshook.runtime.matching.globs import wildcard
from crosshook.runtime.matching.spelling import on_disk

TYPE_CHECKING = False
if TYPE_CHECKING:
    from crosshook.runtime.builtins.rules.index import CompiledRule
    from crosshook.runtime.effects.account import Effects
    from crosshook.runtime.effects.shell.model import SimpleCommand
    from crosshook.runtime.matching.paths import PathMatcher


def holds(
    rule: CompiledRule, base: str, effects: Effects, command: SimpleCommand | None = None, path: str | None = None
) -> bool:
    """Whether `paths` and `branch` hold for a command, a file, or else the call. A doubt counts against the call."""
    approves = rule["action"] == "approve"
    some = all if approves else any
    if "paths" in rule:
        places = [path] if path else effects.places_of(command)
        named = some(any(effects.matcher(place).matches(each, base) for each in rule["paths"]) for place in places)
        if not named and (path or approves or not effects.may_reach(rule["paths"], base, command)):
            return False
    if "branch" not in rule:
        return True
    from crosshook.runtime.effects.branches import possible_branches

    return some(
        not approves if branch == "" else any(wildcard(pattern, branch) for pattern in rule["branch"])
        for branch in possible_branches(effects, command, path) or ["HEAD"]
    )


def command_meets(rule: CompiledRule, argv: list[str]) -> bool:
    """For patterns of one command."""

    def among(patterns: list[str]) -> bool:
        return any(command_matches(split_commands(pattern)[0], argv) for pattern in patterns)

    return among(rule["patterns"]) and not among(rule.get("exceptions", []))


def file_meets(rule: CompiledRule, path: str, matcher: PathMatcher, base: str) -> bool:
    if not any(matcher.matches(pattern, base) for pattern in rule["patterns"]):
        return False
    # A link that is named like an exception does not excuse the file that it leads to.
    if any(matcher.matches(pattern, base, by_name=False) for pattern in rule.get("exceptions", ())):
        return False
    return "exists" not in rule or rule["exists"] == os.path.lexists(on_disk(path))


def words_of(command: SimpleCommand) -> list[str]:
    return [shown(word) for word in command.argv]
