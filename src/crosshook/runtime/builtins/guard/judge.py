"""What a rule of the guard is shown beside its command or access: the call so far, and what people wrote in [guard]."""

from __future__ import annotations

import os

from crosshook.runtime.builtins.guard.rule import Objection
from crosshook.runtime.effects.shell.model import Walk, shown
from crosshook.runtime.matching.spelling import anchored, is_within, on_disk
from crosshook.runtime.values import saved_text

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from crosshook.runtime.builtins.guard.places import Places
    from crosshook.runtime.builtins.guard.rule import GuardRule, Setting
    from crosshook.runtime.builtins.guard.settings import GuardSettings
    from crosshook.runtime.effects.call_effects import Effects
    from crosshook.runtime.effects.shell.model import SimpleCommand
    from crosshook.runtime.engine.builtin import HookSetup
    from crosshook.runtime.matching.paths import PathList

_MAX_OBJECTIONS_PER_RULE = 5


class Judge:
    """`objections` include those of rules that are off, for `guard explain`."""

    def __init__(self, effects: Effects, setup: HookSetup, settings: GuardSettings) -> None:
        self.effects, self.setup, self.settings = effects, setup, settings
        self.root, self.cwd, self.home, self.text = effects.root, effects.cwd, effects.home, effects.text
        self.session = effects.event.session_id
        self.objections: list[Objection] = []
        self.rests_on_state = False  # whether git or the disk was asked, so that another day's verdict may differ
        self.memo: dict[object, Any] = {}
        # These five are as far as the call has been judged.
        self.walk = Walk()
        self.commands: list[SimpleCommand] = []
        self.made_from: dict[str, list[str]] = {}  # a copy or an archive, and its sources
        self.databases: list[str] = []  # those that the one-liner in hand opens
        self.spelt_out: list[str] = []  # the files that the call writes text of the agent's own to
        self._reported: dict[str, list[str]] = {}

    @property
    def places(self) -> Places:
        if "places" not in self.memo:
            from crosshook.runtime.builtins.guard.places import Places

            self.memo["places"] = Places(self.effects.checkouts, self.home, self.cwd)
        places: Places = self.memo["places"]
        return places

    def is_agent(self, program: str) -> bool:
        """An agent's program is named like the folder of its settings."""
        if "protected" not in self.memo:
            self.memo["protected"] = " ".join(self.setup.protected)
        protected = self.memo["protected"]
        return f"~/.{program}/" in protected or f"~/.config/{program}/" in protected

    def lists_of(self, key: str) -> list[PathList]:
        """Each layer's `protected_paths` or `secret_paths`."""
        from crosshook.runtime.rules.evaluating import path_list
        from crosshook.runtime.rules.records import of_paths

        rules = (of_paths(lines, gitignore=True) for lines in self.settings.path_lists[key])
        return [path_list(rule, "patterns", self.root, self.effects) for rule in rules]

    def is_listed(self, key: str, paths: list[str], or_above: bool = False) -> bool:
        """Whether any layer's `protected_paths` or `secret_paths` lists one. One layer's `!` has no say in another."""
        lists = self.lists_of(key)
        inside = (file for path in paths[:1] if or_above for file in self.effects.files_below(path, lists))
        return any(
            listed.is_touched(path, os.path.isdir(disk) or (or_above and not os.path.lexists(disk)), or_above)
            for listed in lists
            for path, disk in zip(paths, map(on_disk, paths))
        ) or any(listed.lists(file, os.path.isdir(on_disk(file))) for file in inside for listed in lists)

    def ignore_files(self) -> list[str]:
        return [anchored(name, self.root) for name in self.settings.ignore_files]

    def ignore_lists(self) -> list[PathList]:
        """Those of `ignore_files`. They are read now, so an edit needs no sync."""
        if "ignore_files" not in self.memo:
            from crosshook.runtime.builtins.guard.bulky import is_bulky
            from crosshook.runtime.matching.paths import PathList

            def private(file: str) -> list[str]:
                return [line for line in _lines(file) if line.startswith("!") or not is_bulky(line)]

            self.memo["ignore_files"] = [
                PathList(private(file), folder, gitignore=True, further=False, twin=self.effects.checkouts.twin)
                for file in self.ignore_files()
                for folder in [file.rpartition("/")[0] if is_within(file, self.root) else self.root]
            ]
        lists: list[PathList] = self.memo["ignore_files"]
        return lists

    def is_ignored(self, path: str) -> bool:
        spellings, lists = self.places.spellings(path) + self.made_from.get(path, []), self.ignore_lists()
        return any(each.is_touched(path, os.path.isdir(on_disk(path))) for path in spellings for each in lists)

    def has_heard_enough(self, rule: GuardRule) -> bool:
        return len(self._reported.get(rule.name, ())) >= _MAX_OBJECTIONS_PER_RULE

    def report(self, rule: GuardRule, words: str, command: SimpleCommand | None, setting: Setting = None) -> None:
        if self.settings.allowed and not rule.name.startswith("self-protection.") and self._is_allowed(command):
            return
        reported = self._reported.setdefault(rule.name, [])
        is_first_of_team = setting and not any(each.setting == setting for each in self.objections)
        if is_first_of_team or not (words in reported or self.has_heard_enough(rule)):
            reported.append(words)
            self.objections.append(Objection(rule, self.settings.level(rule.name, rule.level), shown(words), setting))

    def _is_allowed(self, command: SimpleCommand | None) -> bool:
        """Whether an `allow` entry covers the command, or one that wraps it. It must match word for word."""
        from crosshook.runtime.matching.commands import is_exactly
        from crosshook.runtime.rules.evaluating import expanded_words, words_of

        if "allowed" not in self.memo:
            self.memo["allowed"] = [expanded_words(pattern, self.home) for pattern in self.settings.allowed]
        while command and not any(is_exactly(words, words_of(command)) for words in self.memo["allowed"]):
            command = command.parent
        return command is not None


def _lines(path: str) -> list[str]:
    """A file that is there but cannot be read raises, which keeps the gate shut."""
    try:
        with open(on_disk(path), "rb") as file:
            return saved_text(file.read()).split("\n")
    except (FileNotFoundError, NotADirectoryError):
        return []
