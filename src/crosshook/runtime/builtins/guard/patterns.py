"""The patterns that people write in [guard]: allowed commands, their own rules, and paths."""

from __future__ import annotations

import os

from crosshook.runtime.builtins.guard.rule import GuardRule
from crosshook.runtime.effects.shell.unknown import shown
from crosshook.runtime.effects.shell.walk import walk
from crosshook.runtime.files import saved_text
from crosshook.runtime.matching.commands import has_in_order, is_exactly
from crosshook.runtime.matching.spelling import anchored, is_within, on_disk

TYPE_CHECKING = False
if TYPE_CHECKING:
    from crosshook.runtime.builtins.guard.judge import Judge
    from crosshook.runtime.effects.shell.model import SimpleCommand

_words_of: dict[tuple[str, str], list[str]] = {}


def _words(pattern: str, home: str) -> list[str]:
    if (pattern, home) not in _words_of:
        commands = walk(pattern, None, {"HOME": home}).commands
        _words_of[pattern, home] = [shown(word) for word in commands[0].argv] if commands else []
    return _words_of[pattern, home]


def is_allowed(command: SimpleCommand | None, judge: Judge) -> bool:
    """Whether an `allow` entry covers the command, or one that wraps it. It must match word for word."""
    while command:
        argv = [shown(word) for word in command.argv]
        if any(is_exactly(_words(pattern, judge.home), argv) for pattern in judge.settings.allowed):
            return True
        command = command.parent
    return False


def judge_custom_rules(command: SimpleCommand, judge: Judge) -> None:
    """A team's rule matches when its words occur in order, whatever stands between them."""
    argv = [shown(word) for word in command.argv]
    spellings = [argv, *[[command.name, *argv[1:]]] * command.windows]
    for index, custom in enumerate(judge.settings.custom):
        if any(has_in_order(_words(custom["command"], judge.home), each) for each in spellings):
            harm = f"is against this team's rules: {custom.get('reason', custom['name']).rstrip('.')}"
            instead = custom.get("instead", "ask the user").rstrip(".")
            rule = GuardRule("custom." + custom["name"], harm, instead, custom.get("level", "deny"))
            judge.report(rule, str(command), command, ["custom", index])


def names_path(key: str, path: str, judge: Judge, or_above: bool = False) -> bool:
    """Whether any layer's `protected_paths` or `secret_paths` lists it. One layer's `!` has no say in another."""
    if key not in judge.memo:
        from crosshook.runtime.matching.gitignore import IgnoreList

        judge.memo[key] = [IgnoreList(lines, judge.root, judge.home) for lines in judge.settings.path_lists[key]]
    is_folder = os.path.isdir(on_disk(path)) or (or_above and not os.path.lexists(on_disk(path)))
    return any(each.is_touched(path, is_folder, or_above) for each in judge.memo[key])


def ignore_files(judge: Judge) -> list[str]:
    return [anchored(name, judge.root) for name in judge.settings.ignore_files]


def is_ignored(path: str, judge: Judge) -> bool:
    """Whether one of `ignore_files` lists it. They are read now, so an edit needs no sync."""
    if "ignore_files" not in judge.memo:
        from crosshook.runtime.matching.gitignore import IgnoreList

        files = ignore_files(judge)
        folders = (file.rpartition("/")[0] if is_within(file, judge.root) else judge.root for file in files)
        judge.memo["ignore_files"] = [IgnoreList(_lines(file), folder) for file, folder in zip(files, folders)]
    spellings = judge.places.spellings(path) + judge.made_from.get(path, [])
    lists = judge.memo["ignore_files"]
    return any(each.is_touched(path, os.path.isdir(on_disk(path))) for path in spellings for each in lists)


def _lines(path: str) -> list[str]:
    """A file that is there but cannot be read raises, which keeps the gate shut."""
    try:
        with open(on_disk(path), "rb") as file:
            data = file.read()
    except (FileNotFoundError, NotADirectoryError):
        return []
    return saved_text(data).split("\n")
