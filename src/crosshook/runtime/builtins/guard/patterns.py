"""The patterns that people write in [guard]: allowed commands, their own rules, and paths."""

from __future__ import annotations

from crosshook.runtime.builtins.guard.globs import matches, reaches
from crosshook.runtime.builtins.guard.rule import Rule
from crosshook.runtime.shell.model import resolve
from crosshook.runtime.shell.unknown import shown
from crosshook.runtime.shell.walk import walk

TYPE_CHECKING = False
if TYPE_CHECKING:
    from crosshook.runtime.builtins.guard.judge import Judge
    from crosshook.runtime.shell.model import Command

_words_of: dict[tuple[str, str], list[str]] = {}


def _words(pattern: str, home: str) -> list[str]:
    if (pattern, home) not in _words_of:
        commands = walk(pattern, None, {"HOME": home}).commands
        _words_of[pattern, home] = [shown(word) for word in commands[0].argv] if commands else []
    return _words_of[pattern, home]


def is_allowed(command: Command | None, judge: Judge) -> bool:
    """Whether an `allow` entry covers the command, or one that wraps it. It must match word for word."""
    while command:
        if any(_covers(_words(pattern, judge.home), command) for pattern in judge.policy.allowed):
            return True
        command = command.parent
    return False


def _covers(words: list[str], command: Command) -> bool:
    args = [shown(arg) for arg in command.args]
    if not words or words[0] not in (command.name, command.argv[0]):
        return False
    wanted = words[1:]
    if wanted[-1:] == ["*"]:
        wanted, args = wanted[:-1], args[: len(wanted) - 1]
    return len(wanted) == len(args) and all(
        word == arg or (matches(word, arg) and ".." not in arg.split("/")) for word, arg in zip(wanted, args)
    )


def judge_custom_rules(command: Command, judge: Judge) -> None:
    """A team's rule matches when its words occur in order, whatever stands between them."""
    for custom in judge.policy.custom:
        words = _words(custom["command"], judge.home)
        rest = (shown(arg) for arg in command.args)
        if not words or not matches(words[0].rpartition("/")[2], command.name):
            continue
        if all(any(matches(word, arg) for arg in rest) for word in words[1:] if word != "*"):
            harm = f"is against this team's rules: {custom.get('reason', custom['name']).rstrip('.')}"
            instead = custom.get("instead", "ask the user").rstrip(".")
            judge.report(
                Rule("custom." + custom["name"], harm, instead, custom.get("level", "deny")), str(command), command
            )


def names_path(patterns: list[str], path: str, judge: Judge, or_above: bool = False) -> bool:
    """As in .gitignore, a pattern with no inner slash matches a name at any depth, and a folder covers its insides."""
    root = judge.places.root
    for pattern in patterns:
        pattern = pattern.removesuffix("/**").rstrip("/").removeprefix("**/")
        anchored = resolve(judge.home + pattern[1:] if pattern.startswith("~") else pattern, root)
        wanted, parts = anchored.split("/"), path.split("/")
        if len(wanted) <= len(parts) and all(map(matches, wanted, parts)):
            return True
        if "/" not in pattern and any(matches(pattern, part) for part in path.removeprefix(root).split("/") if part):
            return True
        if (or_above or len(wanted) == len(parts)) and reaches(path, anchored):
            return True
    return False
